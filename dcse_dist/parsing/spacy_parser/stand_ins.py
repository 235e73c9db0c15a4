"""spaCy is shown stand-ins for words that throw it off, and the words are put back into its trees.

It takes "Employee #1 sustained injuries" for a noun phrase, so it sees a name there. It ends a sentence within
"a 6-ft. ladder", so it sees the unit without its stop.
"""

import re
from typing import NamedTuple

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.english.names import NUMBERED

_NAME = "Smith"
_NOUN = "|".join(sorted(NUMBERED))
_NUMBER = r"(?:# ?|No\. ?|[Nn]umber )\d{1,3}[A-Z]?"
_ENDS = r"(?![\w-]|[.,:/]\w)"
_LABEL = rf"\b(?P<noun>(?i:{_NOUN}))(?:s? ?{_NUMBER}| (?P<bare>\d\d?|[A-HJ-Z])){_ENDS}"
_UNIT = r"(?<=\d[ -])(?P<unit>in|ft|lbs?|oz|gal|yds?)\.(?= [a-z(\d])"
_TROUBLE = re.compile(f"{_LABEL}|{_UNIT}")
_MAY_TROUBLE = re.compile(r"\d| [A-HJ-Z]\b")
_FURTHER_LABEL = re.compile(rf"(?:, | and |, and | )({_NUMBER}){_ENDS}")  # "Employees #1 and #2"


class StandIn(NamedTuple):
    place: int  # the characters before it, but for spaces
    shown: str
    real: str
    noun: str  # of a label; "" for a unit


def with_stand_ins(passage: str) -> tuple[str, list[StandIn]]:
    """The text for the parser, and what is changed in it."""
    text, stand_ins, end = "", [], 0

    def replace(start: int, stop: int, shown: str, noun: str) -> None:
        nonlocal text, end
        text += passage[end:start]
        stand_ins.append(StandIn(len(text) - text.count(" "), shown, passage[start:stop], noun))
        text, end = text + shown, stop

    for found in _TROUBLE.finditer(passage) if _MAY_TROUBLE.search(passage) else ():
        if found["unit"]:
            replace(*found.span(), found["unit"], "")
        elif found[0][0].isupper() or not found["bare"]:  # not "paid the worker 20 dollars"
            replace(*found.span(), _NAME, found["noun"].lower())
            while further := _FURTHER_LABEL.match(passage, end):
                replace(*further.span(1), _NAME, found["noun"].lower())
    return text + passage[end:], stand_ins


def restore(sentences: list[Sentence], stand_ins: list[StandIn]) -> None:
    """A label becomes one word: a name, whose lemma is its noun."""
    waiting = list(stand_ins)
    start = sum(len(word) for sentence in sentences for word in sentence.words) if waiting else 0
    for sentence in reversed(sentences if waiting else ()):
        for word in reversed(range(len(sentence.words))):
            start -= len(sentence.words[word])
            while waiting and waiting[-1].place >= start:
                place, shown, real, noun = waiting.pop()
                own, offset = sentence.words[word], place - start
                sentence.words[word] = own[:offset] + real + own[offset + len(shown) :]
                if noun:
                    sentence.lemmas[word], sentence.upos[word], sentence.xpos[word] = noun, "PROPN", "NNP"
