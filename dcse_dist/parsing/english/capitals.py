"""Text in capitals throughout, put back into the case that parsers know."""

import re
from collections.abc import Callable
from functools import cache

_COMMON_LETTERS = "etaon"
_WORD = re.compile(r"(?P<stop>[.!?]['\"’”)]*\s+|\n\n|^)?['\"‘“(]*(?P<word>(?:[A-Z]\.){2,}|[^\W\d_]+)")
_TITLES = frozenset({"Mr", "Mrs", "Ms", "Dr", "St"})


def is_in_capitals(text: str) -> bool:
    return sum(map(text.count, _COMMON_LETTERS.upper())) > 9 * sum(map(text.count, _COMMON_LETTERS))


def recased(text: str, rank: Callable[[str], float]) -> str:
    """Each word in its commonest case, with a capital to begin a sentence. Other text comes back as it is.

    `rank` is a form's place in a list by frequency. A word that is not in the list is taken for a name.
    """
    if not is_in_capitals(text):
        return text
    usual = cache(lambda word: min((word.title(), word.lower(), word), key=rank))
    before = ""

    def recase(found: re.Match[str]) -> str:
        nonlocal before
        word, start = usual(found["word"]), found.start("word")
        if start > 1 and text[start - 1] in "'’" and text[start - 2].isalpha() and len(word) <= 2:
            word = word.lower()  # "didn't", "she'll"
        elif found["stop"] is not None or before in _TITLES:
            word = word[0].upper() + word[1:]
        before = word
        return text[found.start() : start] + word

    return _WORD.sub(recase, text)
