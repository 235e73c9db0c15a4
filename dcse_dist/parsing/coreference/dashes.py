"""Speech that a dash opens and nothing closes: "-- I sold the horse, he said"."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.english.lexicon import PRONOUNS
from dcse_dist.parsing.english.reference import ME, SPEECH_VERBS, WE, YOU

_DASHES = ("--", "-", "—", "–")
_PAUSES = (",", "?", "!", "...", *_DASHES)
_IN_A_SPEAKER = ("DET", "ADJ", "NOUN", "PROPN", "PRON")
_LONGEST_SPEAKER = 4  # words


class Speech(NamedTuple):
    start: int  # in the document: the mark before it, and the one that ends it
    end: int
    paragraph: int
    opens_paragraph: bool


class _Word(NamedTuple):
    form: str
    lemma: str
    upos: str
    xpos: str


def speeches_after_dashes(sentences: Sequence[Sentence]) -> list[Speech]:
    """None unless one of them has its "he said": otherwise the dashes are those of a list."""
    if not any(sentence.words[0] in _DASHES for sentence in sentences):
        return []
    speeches, start, is_dialogue = [], 0, False
    for paragraph, own in groupby(sentences, key=lambda sentence: sentence.paragraph):
        words = [_Word(*row) for s in own for row in zip(s.words, s.lemmas, s.upos, s.xpos, strict=True)]
        if words[0].form in _DASHES:
            spans = list(_spoken(words))
            is_dialogue |= spans[0][1] < len(words) - 1
            speeches += [Speech(start + first, start + last, paragraph, not first) for first, last in spans]
        start += len(words)
    return speeches if is_dialogue else []


def _spoken(words: list[_Word]) -> Iterator[tuple[int, int]]:
    """A paragraph is speech up to its "he said". It goes on after a dash, or if the rest sounds like talk."""
    end = len(words) - 1
    pause = next((place for place in range(1, end) if words[place].form in _PAUSES and _is_tag(words, place + 1)), end)
    yield 0, pause
    closing = next((place for place in range(pause + 1, end) if words[place].form in (".", *_DASHES)), end)
    comma = next((place for place in range(pause + 1, closing) if words[place].form == ","), closing)
    for first, last in ((comma, closing), (closing, end)):
        is_talk = (PRONOUNS.get(w.form.lower()) in (ME, WE, YOU) or w.form in "?!" for w in words[first + 1 : last + 1])
        if first < last and (words[first].form in _DASHES or any(is_talk)):
            yield first, end
            return


def _is_tag(words: list[_Word], start: int) -> bool:
    """Whether "said Tom" or "the girl said" begins here, but not "she said that"."""
    for place, word in enumerate(words[start : start + _LONGEST_SPEAKER + 1], start):
        if word.lemma in SPEECH_VERBS and word.xpos in ("VBD", "VBZ", "VBN"):
            following = words[min(place + 1, len(words) - 1)]
            return following.upos in (_IN_A_SPEAKER if place == start else ("PUNCT", "ADV", "ADP", "CCONJ", "VERB"))
        if word.upos not in _IN_A_SPEAKER:
            break
    return False
