"""Undo what typesetters do to words: break them at a line's end, hang footnote marks on them, use the long s."""

import re
from collections import Counter
from collections.abc import Container
from functools import cache

_BROKEN = re.compile(r"\b([^\W\d_]++)- *+\n\s*+(?=([^\W\d_]+))")
_WORD = re.compile(r"[^\W\d_]++(?:-[^\W\d_]++)?")
_MARK = re.compile(
    r"(?<=\S) ?\[\^?(?:(?:note |fn ?|n )?\d{1,3}(?:[-,] ?\d{1,3}){0,9}|(?<=\^)\w{1,20}|citation needed|[*†‡])\]"
    r"|(?<=[.,;:!?\"')])\[[a-z]\]"
    r"|(?:(?<=[^\W\d]{3})|(?<=\b(?:he|it|so|to|no|go|do|up|in|on|me|us))|(?<=[.,;:!?\"')])|(?<=\d{4}))[⁰¹²³⁴-⁹†‡]++"
)
# "never12 paid", "in exile.14 He"; not "A40", "vol.2 of", "web2.0".
_GLUED = re.compile(
    r"""(?<![\w@#/.=-])([A-Za-z][a-z]++)(?:(?<=[a-z]{3})(?=\d++(?:\s++(?!\d|th\b)|[.,;](?:\s|$)|$))"""
    r"""|([,;]["')]?)(?=\d++\s+[a-z"])|([.!?]["')]?|["')])(?=\d++(?:\s+["'A-Z]|\s*$)))\d{1,3}(?!\d)"""
)
# Quick looks, which spare most texts the two searches above.
_MAY_HAVE_MARK, _MAY_BE_GLUED = re.compile(r"[\[⁰¹²³⁴-⁹†‡]"), re.compile(r"""\d(?<=[a-z,;.!?"')]\d)""")
_NUMBERED = re.compile(  # words that a number of their own follows
    "the|and|nos?|pp|vol|fig|ch|chap|art|sec|para|pt|ver|rule|page|level|type|step|part|user|web|base|win|top|channel|formula"
    "|room|gate|route|line|group|phase|stage|grade|class|model|unit|table|item|test|file|version|python|windows"
    "|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec"
)
_ELIDED = re.compile(r"\b(?!(?:she|you|they|who|that|there|what|where|how|why)')([a-z]{3,})'d\b", re.IGNORECASE)


def joined_words(text: str) -> tuple[str, int]:
    """The text, and how many words were joined. A compound, such as "well-known", keeps its hyphen."""
    if "-\n" not in text and "- \n" not in text:
        return text, 0
    spellings, joined = Counter(_WORD.findall(text.lower())), 0

    def join(broken: re.Match[str]) -> str:
        nonlocal joined
        start, end = broken[1].lower(), broken[2].lower()
        if broken[2][0].isupper() and not broken[1].isupper():
            return broken[0]
        # The text's own spelling elsewhere comes first. Halves that are no words are those of a name or a rare word.
        closed, open_ = spellings[start + end], spellings[f"{start}-{end}"]
        is_word = start + end in _english() or (not (start in _english() and end in _english()) and len(start) > 1)
        if not (closed > open_ if closed or open_ else is_word):
            return broken[0]
        joined += 1
        return broken[1]

    return _BROKEN.sub(join, text), joined


def without_note_marks(text: str) -> tuple[str, int]:
    """The text, and how many marks went."""
    text, removed = _MARK.subn("", text) if _MAY_HAVE_MARK.search(text) else (text, 0)
    if not _MAY_BE_GLUED.search(text):
        return text, removed
    uses = Counter(glued[0] for glued in _GLUED.finditer(text))

    def drop(glued: re.Match[str]) -> str:
        nonlocal removed
        word, stop = glued[1], glued[2] or glued[3] or ""
        is_name = not stop and (uses[glued[0]] > 1 or not word.islower() or word not in _english())  # arm64
        if is_name or _NUMBERED.fullmatch(word.lower()):
            return glued[0]
        removed += 1
        return word + stop

    return _GLUED.sub(drop, text), removed


def without_long_s(text: str) -> str:
    """Printers who used it also wrote "walk'd", which a parser takes for "walk had", and "hath", taken for a noun."""
    if "ſ" not in text:
        return text
    text = re.sub(r"\b(ha|do)th\b", lambda verb: {"ha": "has", "do": "does"}[verb[1]], text.replace("ſ", "s"))
    return _ELIDED.sub(lambda verb: re.sub(r"(?<=[^aeiou])y$", "i", verb[1]).removesuffix("e") + "ed", text)


@cache
def _english() -> Container[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker().word_frequency.dictionary)
