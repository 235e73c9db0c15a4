"""Find direct speech, and the words around it that name who speaks and to whom."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.coreference.dashes import speeches_after_dashes

if TYPE_CHECKING:
    from dcse_dist.parsing.coreference.actors import Actor
    from dcse_dist.parsing.coreference.mentions import Mention

_OPENING = {"“": 2, "``": 2, "«": 2, "‘": 1, "`": 1}  # to the number of strokes
_CLOSING = {"”": 2, "''": 2, "»": 2, "’": 1}
_STRAIGHT = {'"': 2, "'": 1}
_STROKES = _OPENING | _CLOSING | _STRAIGHT
_LONGEST = 600  # words; an unclosed mark must not swallow a document that has no paragraphs


@dataclass(slots=True, eq=False)
class Quote:
    start: int  # the positions of its marks in the document
    end: int
    paragraph: int
    opens_paragraph: bool = False
    continues: bool = False  # the quote before it ran to the end of its paragraph unclosed
    ends_sentence: bool = False  # with a full stop, so that no "said he" follows
    tag: Mention | None = None  # who is said to speak
    is_tagged: bool = False  # by a verb of speech; otherwise `tag` is only who acted last
    told: Mention | None = None  # who is said to be spoken to
    addressed: Mention | None = None  # the Tom of "Come here, Tom!"
    previous: Quote | None = None
    speaker: Actor | None = None
    listener: Actor | None = None  # as far as the text up to here shows
    bystander: Actor | None = None  # the likeliest listener, if the talk itself shows none


def find_quotes(sentences: Sequence[Sentence]) -> list[Quote]:
    """The outermost quotations that hold speech, in order."""
    quotes = _between_marks(sentences)
    if dashed := speeches_after_dashes(sentences):
        paragraphs = {speech.paragraph for speech in dashed}
        quotes = [quote for quote in quotes if quote.paragraph not in paragraphs]
        quotes = sorted(quotes + [Quote(*speech) for speech in dashed], key=lambda quote: quote.start)
    for previous, quote in pairwise(quotes):
        quote.previous = previous
    return quotes


def _between_marks(sentences: Sequence[Sentence]) -> list[Quote]:
    quotes: list[Quote] = []
    current: Quote | None = None
    strokes = start = paragraph_start = 0
    unclosed_at = -1
    before, space_before = "", True
    paragraph = None
    for sentence in sentences:
        if sentence.paragraph != paragraph:
            paragraph, paragraph_start, before, space_before = sentence.paragraph, start, "", True
        if current and (current.paragraph != paragraph or start - current.start > _LONGEST):
            current.end, unclosed_at = start - 1, start
            quotes.append(current)
            current = None
        has_marks = not _STROKES.keys().isdisjoint(sentence.words)
        for index, word in enumerate(sentence.words if has_marks else ()):
            if word not in _STROKES:
                continue
            if index:
                before, space_before = sentence.words[index - 1], sentence.spaces[index - 1]
            position = start + index
            opens = _opens(sentence, index, space_before, inside=current is not None)
            if _STROKES[word] == 1 and not opens and sentence.xpos[index] == "POS" and before[-1:].isalpha():
                continue
            if current and _STROKES[word] == strokes:
                current.end, current.ends_sentence = position, before == "."
                if not before[-1:].isalnum() or position - current.start > 6:  # not a title or a term
                    quotes.append(current)
                current, unclosed_at = None, position if opens else -1
            if opens and current is None:
                current = Quote(
                    position, position, paragraph, position == paragraph_start, continues=unclosed_at == position
                )
                strokes = _STROKES[word]
        if sentence.words:
            before, space_before = sentence.words[-1], sentence.spaces[-1]
        start += len(sentence.words)
    if current:
        current.end = start
        quotes.append(current)
    return quotes


def quoted_words(sentences: Sequence[Sentence]) -> bytearray:
    """A flag for each word of the document, and one to spare."""
    quoted = bytearray(sum(len(sentence.words) for sentence in sentences) + 1)
    for quote in find_quotes(sentences):
        quoted[quote.start : quote.end + 1] = b"\1" * (quote.end + 1 - quote.start)
    return quoted


def _opens(sentence: Sentence, index: int, space_before: bool, inside: bool) -> bool:
    word = sentence.words[index]
    if word not in _STRAIGHT:
        return word in _OPENING
    space_after = sentence.spaces[index]
    if space_before != space_after:
        return space_before and (index + 1 < len(sentence.words) or not inside)
    return not inside and (word == '"' or index == 0 or sentence.xpos[index] == "``")
