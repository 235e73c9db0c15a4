"""How a document tells its story: in which tense, in whose voice, and whether as news."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain

from dcse_dist.corpus.document import Sentence
from dcse_dist.events.arguments import is_someone
from dcse_dist.events.english import cues, verbs
from dcse_dist.events.syntax import SUBJECTS
from dcse_dist.parsing.coreference.quotes import quoted_words
from dcse_dist.parsing.english.detection import is_english

WRITER = 2**31 - 1  # the chain of a diary's writer, if no word stands for them
_HABIT = -3
_LONGEST_NEWS = 100  # sentences


@dataclass(frozen=True)
class Telling:
    """What holds for a whole document. Sentences are known by their numbers."""

    english: bool
    quoted: bytearray  # a flag a word
    is_news: bool = False  # it opens with a day of the week, and tells the latest first
    in_present: set[int] = field(default_factory=set)  # where "she opens the door" is no habit
    unspoken: dict[int, int] = field(default_factory=dict)  # the actor of each sentence like "Went to town."

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Telling":
        quoted = quoted_words(sentences)
        if not is_english(chain.from_iterable(sentence.words for sentence in sentences)):
            return cls(False, quoted)
        starts = accumulate((len(sentence.words) for sentence in sentences), initial=0)
        clauses = (
            _MainClause(number, *found, quoted) for number, found in enumerate(zip(sentences, starts, strict=False))
        )
        told = [main for main in clauses if not quoted[main.position]]
        lead = (word.lower() for sentence in sentences[:2] for word in sentence.words[3:])
        is_news = len(sentences) <= _LONGEST_NEWS and not cues.WEEKDAYS.isdisjoint(lead)
        return cls(True, quoted, is_news, _in_present(told, is_news), _unspoken_subjects(told))


class _MainClause:
    def __init__(self, number: int, sentence: Sentence, start: int, quoted: bytearray) -> None:
        self.number, self.sentence = number, sentence
        self.follows_quote = start > 0 and quoted[start - 1]
        self.root = sentence.heads.index(-1)
        self.position, self.lemma = start + self.root, sentence.lemmas[self.root].lower()
        self.children = {sentence.deprels[child]: child for child in reversed(self.below(self.root))}
        self.subject = self.child(*SUBJECTS)
        auxiliary = self.child("aux", "aux:pass", "cop")
        self.opener = self.root if auxiliary is None else auxiliary
        self.tag = sentence.xpos[self.opener]

    def below(self, word: int) -> list[int]:
        return [child for child, head in enumerate(self.sentence.heads) if head == word]

    def child(self, *deprels: str) -> int | None:
        return next(map(self.children.get, filter(self.children.__contains__, deprels)), None)

    def is_bare(self, noun: int | None) -> bool:
        """True of "beavers" and "bark", which stand for their kind."""
        if noun is None or self.sentence.upos[noun] != "NOUN":
            return False
        return all(self.sentence.deprels[child] not in ("det", "nmod:poss", "nummod") for child in self.below(noun))


def _in_present(told: list[_MainClause], is_news: bool) -> set[int]:
    """A story in the present is a whole document, a paragraph or a headline."""
    votes, leads, found = Counter[int](), Counter[int](), set()  # by paragraph; `leads` are the present's over the past
    for main in told:
        paragraph = main.sentence.paragraph
        if main.tag in ("VBZ", "VBP"):
            vote = _vote(main)
            votes[paragraph] += vote
            leads[paragraph] += 1
            if vote > _HABIT and main.sentence.words[-1][-1:].isalnum():
                found.add(main.number)
        elif main.tag == "VBD":
            leads[paragraph] -= 1
    if votes.total() > 0 and leads.total() >= 0 and not is_news:
        return {main.number for main in told}
    return found | {main.number for main in told if min(votes[own := main.sentence.paragraph], leads[own]) > 1}


def _vote(main: _MainClause) -> int:
    """Above 0 if a clause in the present reads as a step of a story, and below if as a habit or a law."""
    sentence, subject = main.sentence, main.subject
    if subject is None or sentence.upos[main.root] != "VERB" or main.lemma in verbs.STATIVE:
        return 0
    adverbials = [child for child in main.below(main.root) if sentence.deprels[child].startswith(("advmod", "obl"))]
    said = {sentence.words[word].lower() for child in adverbials[:8] for word in (child, *main.below(child))}
    if said & cues.HABIT_ADVERBS or (said & cues.PERIODS and said & cues.EVERY):
        return _HABIT
    if main.is_bare(subject) or sentence.words[subject].lower() == "you":
        return -2
    if said & cues.STORY_TIMES or main.lemma in verbs.DONE_ONCE:
        return 2
    if main.lemma in verbs.ROUTINES or main.is_bare(main.child("obj")):
        return -1
    return int(sentence.words[subject].lower() != "they") if is_someone(sentence, subject) else -1


def _unspoken_subjects(told: list[_MainClause]) -> dict[int, int]:
    """A past verb without a subject goes on with the one before, unless the text has an "I" or began without one."""
    found: dict[int, int] = {}
    actor, is_diary = WRITER, False
    for main in told:
        sentence, subject = main.sentence, main.subject
        if subject is None:
            if _has_dropped_subject(main, bool(found)):
                found[main.number] = actor
                is_diary |= actor == WRITER
        elif sentence.entities[subject] >= 0 and is_someone(sentence, subject):
            is_writer = sentence.words[subject] in ("I", "i", "We", "we")
            if is_writer and actor == WRITER:
                found = dict.fromkeys(found, sentence.entities[subject])
            if is_writer or not is_diary:
                actor, is_diary = sentence.entities[subject], is_writer
    return found


def _has_dropped_subject(main: _MainClause, follows_one: bool) -> bool:
    """Only among others of its kind is "Cut the hay." no order."""
    sentence = main.sentence
    words, opener = sentence.words, main.opener
    if opener > (words[0].lower() in cues.THEN and main.lemma not in verbs.PRESENTING) or main.lemma in verbs.WEATHER:
        return False
    if words[opener + 1 : opener + 2] == [","] or not {"?", ":", '"', "“"}.isdisjoint(words):
        return False
    if words[0].islower() and main.follows_quote:  # "cried the king."
        return False
    return main.tag in ("VBD", "VBN") or (follows_one and words[opener].lower() in verbs.UNCHANGING)
