"""Cutting a document into the sections that workers take, and the passages that a parser takes one at a time."""

import re
from collections.abc import Iterator

from dcse_dist.corpus.prose.speakers import LABEL

# A parser's memory grows with its longest passage, and a tokenizer's time with the square of its
# longest word. Few real paragraphs are longer than this.
MAX_CHARACTERS = 5000
SECTION_CHARACTERS = 200_000  # about 35,000 words

_GAP = re.compile("\n\n")
# Places to cut, best first. The first wants a word before the stop and so passes over "Mr." and "U.S.".
_BREAKS = (
    re.compile(r"""\b[a-z]{4,}[.!?]["'”’)]* (?=["'“‘(]*[A-Z])"""),
    re.compile(r"""[.!?]["'”’)]* """),
    re.compile(r"[;:,] "),
    re.compile(r" "),
)


def section_bounds(text: str) -> list[int]:
    """Where sections of about one size begin, and the text's end. One begins with a turn or paragraph, if it can."""
    count, bounds = -(-len(text) // SECTION_CHARACTERS), [0]
    for number in range(1, count):
        even = len(text) * number // count
        gaps = [gap.end() for gap in _GAP.finditer(text, even - SECTION_CHARACTERS // 10, even)]
        starts = [gap for gap in gaps if LABEL.match(text, gap)] or gaps
        bounds.append(starts[-1] if starts else _end_of_passage(text, even - MAX_CHARACTERS))
    return [*bounds, len(text)]


def passages(text: str) -> Iterator[tuple[int, str]]:
    """Each paragraph, or each part of a long one, after the paragraph's index.

    No passage is empty, and its only white space is single spaces between words.
    """
    for index, paragraph in enumerate(text.split("\n\n")):
        paragraph = " ".join(paragraph.split())
        start = 0
        while start < len(paragraph):
            end = _end_of_passage(paragraph, start)
            yield index, paragraph[start:end].strip()
            start = end


def _end_of_passage(paragraph: str, start: int) -> int:
    limit = start + MAX_CHARACTERS
    if limit >= len(paragraph):
        return len(paragraph)
    for pattern in _BREAKS:
        if matches := list(pattern.finditer(paragraph, start + MAX_CHARACTERS // 2, limit)):
            return matches[-1].end()
    return limit
