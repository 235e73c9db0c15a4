"""The prose of Markdown, by markdown-it."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any

from dcse_dist.corpus.document import Document
from dcse_dist.corpus.prose.extract import Extract
from dcse_dist.corpus.prose.markup import html_text, parse_html

_FRONT_MATTER = re.compile(r"\A\s*+(---|\+\+\+) *\n(?=#|[\w-]+ *[:=])((?:.*\n){1,200}?)(?:\1|\.\.\.) *$", re.MULTILINE)
_FIELD = re.compile(r"""^(title|author|date) *[:=] *["'\[]*(.*[^"'\]\s])""", re.MULTILINE | re.IGNORECASE)
_NOTE = re.compile(r"^\[\^\w+\]:.*(?:\n {2,}.*)*", re.MULTILINE)


def markdown_document(location: str, markdown: str) -> Document:
    front = _FRONT_MATTER.match(markdown)
    fields = {name.lower(): value for name, value in _FIELD.findall(front[2])} if front else {}
    return Extract(markdown_text(markdown[front.end() if front else 0 :]), **fields, location=location).document()


def markdown_text(markdown: str, unwanted: Collection[str] = ()) -> str:
    """Without code, images and link targets, and without the `unwanted` elements of HTML."""
    return html_text(parse_html(_parser().render(_NOTE.sub("", markdown))), unwanted)


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
