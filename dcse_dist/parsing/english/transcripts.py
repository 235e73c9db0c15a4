"""The labels that say who speaks in a transcript, such as "MARY:", "Q:" or "Mary Smith (00:12):"."""

import re
from collections import defaultdict

from dcse_dist.corpus.document import Sentence
from dcse_dist.corpus.prose.speakers import LABEL
from dcse_dist.parsing.english.lexicon import HUMAN, noun_kind, words
from dcse_dist.parsing.english.names import GIVEN_NAMES

_COLON = "punct:speaker"  # the relation by which the trees know a label
_QUESTION_OR_ANSWER = re.compile(r"[QA]\d*\.?|question|answer|interviewee|respondent|participant", re.IGNORECASE)
_TALK = re.compile(r"\?|\b(?:I|me|my|we|our|you|your)\b", re.IGNORECASE)
_HEADINGS = words("""
    act author background caution cc chapter conclusion date day example figure from location moral note p.s. page
    part place ps re scene source step subject summary table time tip title to update warning
""")
_QUOTATION_MARKS = tuple("\"'“‘")  # after a colon, they show prose: Said Tom: "No."
_PARAGRAPHS_A_TURN = 10  # on average, at most: a novel that quotes a scene is no transcript


def take_labels(text: str) -> tuple[str, list[Sentence]]:
    """The text without its speakers' labels, and each of those as a tree of its own. Prose comes back as it is."""
    paragraphs = text.split("\n\n")
    turns = {number: found for number, paragraph in enumerate(paragraphs) if (found := LABEL.match(paragraph))}
    speeches = defaultdict(list)
    for turn in turns.values():
        speech = turn.string[turn.end() :]
        if turn["name"].split()[0].lower() not in _HEADINGS and not speech.startswith(_QUOTATION_MARKS):
            speeches[turn["name"]].append(speech)
    sure = {name for name, own in speeches.items() if _is_person(name) or (own[1:] and any(map(_TALK.search, own)))}
    count = sum(len(speeches[name]) for name in sure)
    if count * _PARAGRAPHS_A_TURN < len(paragraphs) or (count == 1 and not all(map(str.isupper, sure))):
        return text, []
    labels = []
    for number, turn in turns.items():
        name = turn["name"]
        if name in sure or (name in speeches and (name.isupper() or " " in name or speeches[name][1:])):
            paragraphs[number] = turn.string[turn.end() :]
            labels.append(_tree(name, number))
    return "\n\n".join(paragraphs), labels


def is_label(sentence: Sentence) -> bool:
    return sentence.deprels[-1] == _COLON


def _is_person(name: str) -> bool:
    first = name.split()[0].lower().removesuffix(".")
    return first in GIVEN_NAMES or noun_kind(first) in HUMAN or bool(_QUESTION_OR_ANSWER.fullmatch(first))


def _tree(name: str, paragraph: int) -> Sentence:
    """Capitals are put as a name's, but for initials: "Mary", "JB"."""
    parts = (name.title() if name.isupper() and len(name) > 2 else name).split()
    last = len(parts) - 1
    return Sentence(
        words=[*parts, ":"],
        lemmas=[*parts, ":"],
        upos=["PROPN"] * len(parts) + ["PUNCT"],
        xpos=["NNP"] * len(parts) + [":"],
        heads=[last] * last + [-1, last],
        deprels=["compound"] * last + ["root", _COLON],
        entities=[-1] * (len(parts) + 1),
        spaces=[True] * last + [False, True],
        paragraph=paragraph,
    )
