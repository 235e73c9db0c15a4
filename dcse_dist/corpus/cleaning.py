"""One spelling for text however it was saved: plain quotes and dashes, NFC, a line a paragraph."""

import html
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from statistics import median

from dcse_dist.corpus.document import Document
from dcse_dist.corpus.prose.pages import without_furniture
from dcse_dist.corpus.prose.speakers import with_turns_apart
from dcse_dist.corpus.prose.typesetting import joined_words, without_long_s, without_note_marks

_PLAIN = str.maketrans(
    {
        **dict.fromkeys([*range(0x09), *range(0x0E, 0x20), *range(0x7F, 0xA0)]),
        **dict.fromkeys("\u00ad\u200b\u2060\ufeff\ufffd"),  # invisible, or the trace of a lost character
        **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"),
        **dict.fromkeys("\u2014\u2015", "--"),
        **dict.fromkeys("\v\f", "\n"),
        **dict.fromkeys("`‘’", "'"),
        **dict.fromkeys("“”", '"'),
        "\u2026": "...",
    }
)
_UNUSUAL = re.compile(r"[^\t\n -~‘’“”\u2013\u2014\u2026]")  # what `_PLAIN` alone may not put right
_ENTITY = re.compile(r"&(?:[A-Za-z]{2,8}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
# Lower case only: newswire writes ticker symbols as <B> and <EM>.
_BLOCK_TAG = re.compile(r"</?(?:p|div|li|ul|ol|h[1-6]|blockquote)(?: [^<>]{0,300})?>|<br ?/?>")
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span)(?: [\w-]+=[^<>]{0,300})?>")
_EMPHASIS = re.compile(r"(?<![\w*])(_|\*\*)([^\W_][^_*]{0,200})\1(?![\w*])")
_FENCE = re.compile(r"^```\w*[ \r]*$", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n\s*\n")
_SENTENCE_END = re.compile(r"""[.!?]["')\]]*$""")
_SOFT_BREAK = re.compile(r"(?<=\w)[\u00ad¬] *\n\s*")  # OCR writes the second for a hyphen at a line's end
_BROKEN_COMPOUND = re.compile(r"[^\W_]-$")


def text_document(location: str, text: str) -> Document:
    cleaned: Counter[str] = Counter()
    return Document("", location, clean_text(text, cleaned), cleaned=cleaned)


def clean_text(text: str, counts: Counter[str] | None = None) -> str:
    """Paragraphs joined by a blank line, whether they came hard-wrapped or one a line. Adds to `counts`."""
    counts = Counter() if counts is None else counts
    is_paged = "\f" in text
    text, counts["running heads and page numbers removed"] = without_furniture(text.replace("\r\n", "\n"))
    text, marks = without_note_marks(_clean_characters(text))
    counts["footnote marks removed"] += marks
    text, counts["words broken at a line's end joined"] = joined_words(text)
    blocks = [
        lines
        for block in _BLANK_LINE.split(with_turns_apart(text))
        if (lines := [line.rstrip() for line in block.split("\n") if line.strip()])
    ]
    width = _wrap_width(blocks)
    paragraphs = []
    for block in blocks:
        paragraphs.append([block[0]])
        for line, following in pairwise(block):
            is_heading = is_paged and width and _is_heading(line, following, width)
            if is_heading or _ends_paragraph(line, following, width, has_blank_lines=len(blocks) > 1 and not is_paged):
                paragraphs.append([])
            paragraphs[-1].append(following)
    return "\n\n".join(map(_unwrap, paragraphs))


def how_cleaned(counts: Mapping[str, int]) -> list[str]:
    """For a summary, from the read stage's `counts`."""
    found = [f"{name}: {count:,}" for name, count in sorted(counts.items()) if name.endswith((" removed", " joined"))]
    return [f"The text was cleaned ({'; '.join(found)})."] if found else []


def clean_paragraph(text: str) -> str:
    """For text known to be one paragraph: the result is one line."""
    return _unwrap(_clean_characters(text).split("\n"))


def is_code_fence(line: str) -> bool:
    """Whether this is the line of backticks around data that was copied from a chat or a README."""
    return _FENCE.match(line) is not None


def _clean_characters(text: str) -> str:
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _FENCE.sub("", text))
    if _UNUSUAL.search(text):
        import ftfy  # only now: a query seldom needs it

        config, lines = ftfy.TextFixerConfig(unescape_html=False, explain=False), io.StringIO(text, newline="\n")
        text = "".join(ftfy.fix_text(line, config) if _UNUSUAL.search(line) else line for line in lines)
        text = _SOFT_BREAK.sub("", text)
    text = _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n\n", without_long_s(text.replace("``", '"').translate(_PLAIN))))
    # Three marks in a row close an inner quotation, then the outer one.
    text = _EMPHASIS.sub(r"\2", text).replace("'''", "'\"").replace("''", '"')
    return unicodedata.normalize("NFC", text)


def _wrap_width(blocks: list[list[str]]) -> float | None:
    """The usual length of a full line if the text is hard-wrapped: then most lines stop in mid-sentence."""
    broken = [line for block in blocks for line in block[:-1]]
    unfinished = [len(line) for line in broken if not _is_finished(line)]
    if not unfinished or len(unfinished) < 0.4 * len(broken):
        return None
    width = median(unfinished)
    return width if 30 <= width <= 200 else None  # shorter lines are headings; longer, paragraphs


def _ends_paragraph(line: str, following: str, width: float | None, has_blank_lines: bool) -> bool:
    if width is None:
        return _is_finished(line) or not (line.endswith((",", "-")) or following.lstrip()[0].islower())
    if not _is_finished(line):
        return False
    if following[0].isspace() and not line[0].isspace():
        return True
    next_word_fitted = len(line) + 1 + len(following.split(maxsplit=1)[0]) < 0.85 * width
    return next_word_fitted and not has_blank_lines


def _is_heading(line: str, following: str, width: float) -> bool:
    """A page has no blank lines to set one off."""
    return len(line) + len(following.split(maxsplit=1)[0]) < 0.7 * width and not following.lstrip()[0].islower()


def _is_finished(line: str) -> bool:
    return _SENTENCE_END.search(line[-6:]) is not None


def _unwrap(lines: list[str]) -> str:
    joined = "".join(line if _BROKEN_COMPOUND.search(line[-2:]) else line + " " for line in map(str.strip, lines))
    return " ".join(joined.split())
