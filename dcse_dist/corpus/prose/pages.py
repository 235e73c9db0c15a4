"""Take the running heads and page numbers off pages, so that a sentence goes on over them."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import fmean

_NUMBER = re.compile(
    r"\W*(?:(?:page|p\.) ?)?(?:\d{1,4}(?: ?(?:of|/) ?\d{1,4})?|(?-i:[ivx]{1,6}))[^\w.]*", re.IGNORECASE
)
_NUMBERED_LINE = re.compile(
    r"^(?=.*\d)[ \t\[(-]*+(?:(\d{1,4})\b.{0,70}|(?:.{0,70}?\s)??(\d{1,4})(?: of \d+)?[ \])-]*)$", re.MULTILINE
)
_SENTENCE_END = re.compile(r"""[.!?]["'”’)\]]*$""")
_BROKEN_OFF = re.compile(r"[a-z,-] *\n(?:[^a-z\n]*\n)*\Z")  # a sentence, and perhaps a head in capitals
_GOES_ON = re.compile(r".*\n(?:[^a-z\n]*\n){0,9}(?:.*\n\n+)? *[a-z]")  # after the number, and perhaps a head
_EDGE_LINES = 3  # at the top of a page, and at its foot
_LEAST_PAGE = 80  # characters of a page that no form feed marks


def without_furniture(text: str) -> tuple[str, int]:
    """The text, and how many lines went. Pages end at form feeds or, without any, at their numbers."""
    pages = [
        page.strip("\n").split("\n") for page in (text.split("\f") if "\f" in text else _cut(text)) if page.strip()
    ]
    if len(pages) < 2:
        return text, 0
    recurring = Counter(key for page in pages for key in {_key(page[at]) for edge in _edges(page) for at in edge})

    def is_furniture(line: str) -> bool:
        is_sentence = _SENTENCE_END.search(line) and not line.isupper()
        least = max(3, len(pages) / 3) if is_sentence else 2 if len(pages) < 7 or re.search(r"\d", line) else 3
        is_opening = re.fullmatch(r"(?i)(?:chapter|part|book) \w+\.?|.*:", line)  # of a chapter, or of a turn
        return bool(_NUMBER.fullmatch(line) or (_key(line) and recurring[_key(line)] >= least and not is_opening))

    kept, removed = [], 0
    for page in pages:
        for edge in _edges(page):
            for at in edge:
                if not is_furniture(page[at].strip()):
                    break
                page[at], removed = "", removed + 1
        if body := "\n".join(page).strip("\n").rstrip():
            kept.append(body + ("\n\n" if "\n\n" in body and _SENTENCE_END.search(body[-6:]) else "\n"))
    return "".join(kept), removed


def _edges(page: list[str]) -> tuple[list[int], list[int]]:
    """The places of the lines at the top and at the foot, from the outside in."""
    filled = [at for at, line in enumerate(page) if line.strip()]
    return filled[:_EDGE_LINES], filled[::-1][:_EDGE_LINES]


def _key(line: str) -> str:
    """What a head has on every page."""
    return "".join(filter(str.isalpha, line)).casefold() if len(line.strip()) <= 150 else ""


def _cut(text: str) -> list[str]:
    """Page numbers count up, stand well apart, and unlike those of chapters often break into a sentence."""
    series = defaultdict(list)
    for line in _NUMBERED_LINE.finditer(text):
        series[_key(line[0])].append((line.start(), int(line[1] or line[2])))
    cuts = []
    for found in (found for found in series.values() if len(found) > 2):
        steps = [0 < later - number <= 2 and to - at >= _LEAST_PAGE for (at, number), (to, later) in pairwise(found)]
        breaking = [
            bool(_BROKEN_OFF.search(text, max(0, at - 100), at) and _GOES_ON.match(text, at)) for at, _ in found
        ]
        if fmean(steps) >= 0.7 and fmean(breaking) >= 1 / 3:
            cuts += [at for at, _ in found]
    return [text[start:end] for start, end in pairwise([0, *sorted(cuts), len(text)])]
