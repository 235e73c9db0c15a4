"""The comments and submissions of Reddit's dumps, as rows of a table like any other."""

from collections.abc import Sequence

from dcse_dist.corpus.prose.markdown import markdown_text
from dcse_dist.corpus.records import Row

_TEXTS = ("body", "selftext")


def is_reddit(row: Row) -> bool:
    return "subreddit" in row.fields and "created_utc" in row.fields


def reddit_row(row: Row, wanted: Sequence[str]) -> Row:
    """With a date, and with the writer's own words, also as `text`: without Markdown, and without what they quote."""
    fields = {"date": row.fields["created_utc"]} | row.fields
    for name in _TEXTS:
        if isinstance(text := fields.get(name), str):
            own = markdown_text(text.replace("&gt;", ">"), unwanted=["blockquote"])
            fields["text" if wanted[:1] == ("text",) and "text" not in fields else name] = own
            if not any(name in columns.split(",") for columns in wanted):
                del fields[name]
    return Row(row.location, fields)
