"""Which words of a document are events, and whose."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

from dcse_dist.corpus.document import Sentence
from dcse_dist.events.arguments import arguments, protagonists, subject_source
from dcse_dist.events.clauses import ACTUAL, Clause
from dcse_dist.events.english.idioms import IDIOM_NOUNS, LIGHT_VERBS
from dcse_dist.events.english.valency import ADVERBIAL_NOUNS
from dcse_dist.events.english.verbs import STATES
from dcse_dist.events.narration import Telling
from dcse_dist.events.order import LATELY, NOW, Timing, date_of, noun_timing, timings
from dcse_dist.events.reading import Reading
from dcse_dist.events.repairs import mend_inversions, mend_verbs
from dcse_dist.events.status import status
from dcse_dist.events.syntax import OBJECT, SUBJECT, Syntax
from dcse_dist.events.trees import ClauseWords, Mask, Tree


@dataclass(frozen=True)
class EventOptions:
    unit: str = "clause"
    max_gap: int = 2
    protagonist: str = "mask"
    max_distance: int | None = None  # how many sentences apart a pair's events may be; 0 is the same sentence
    order: str = "time"  # or "text"
    in_story: bool = False  # for a sentence that stands alone: the model learnt from stories, not ready-made pairs


@dataclass(slots=True)
class Event:
    sentence: int
    root: int
    verb: str
    slot: str
    negated: bool
    actor: int  # its number in `entities`; -1 in a ready-made pair
    mention: int  # the word that stands for the actor; -1 if none does
    tree: Tree
    status: str
    quoted: bool
    timing: Timing
    date: int = 0  # see `order.date_of`
    step: int = 0


def find_events(
    sentences: Sequence[Sentence], telling: Telling, options: EventOptions, counts: Counter[str]
) -> Iterator[Event]:
    """An event for each actor of each verb, sentence by sentence. `counts` is told what each filter leaves out."""
    told: set[tuple[int, str, str]] = set()
    start = 0
    for number, sentence in enumerate(sentences):
        finder = _Finder(number, sentence, telling, start, options)
        start += len(sentence.words)
        nouns = [] if options.unit == "sentence" else list(finder.noun_events())
        for event in finder.clause_events(counts):
            told.add((event.actor, event.verb, event.slot))
            yield event
        for event in nouns:
            if (key := (event.actor, event.verb, event.slot)) not in told:  # else "his arrest" tells nothing new
                told.add(key)
                yield event


class _Finder:
    """The events of one sentence. `start` is its position in the document."""

    def __init__(self, number: int, sentence: Sentence, telling: Telling, start: int, options: EventOptions) -> None:
        self.number, self.telling, self.start, self.options = number, telling, start, options
        self.whole, self.masks = options.unit == "sentence", options.protagonist == "mask"
        self.unspoken = None if self.whole else telling.unspoken.get(number)
        self.reading = read_sentence(sentence, telling.english, self.whole, self.unspoken is not None)
        self.syntax = self.reading.syntax
        self.in_present = number in telling.in_present
        self.times = timings(self.syntax, self.reading.clauses, self.in_present) if options.order == "time" else {}
        self.may_date = bool(self.times) and telling.english and (telling.is_news or "NUM" in sentence.upos)

    def clause_events(self, counts: Counter[str]) -> Iterator[Event]:
        syntax, whole = self.syntax, self.whole
        for clause in _main_clause(self.reading, counts) if whole else self.reading.event_clauses(counts):
            root = clause.word
            places = [] if whole else arguments(syntax, root)
            actors = _direct_protagonists(syntax, root) if whole else self._protagonists(root, places)
            if not actors:
                counts["left out: no protagonist as subject or object"] += 1
                continue
            timing, quoted = self.times.get(root) or Timing((root,)), bool(self.telling.quoted[self.start + root])
            doer = next((word for word, slot in actors.values() if slot == SUBJECT and word >= 0), None)
            state = status(syntax, clause, doer, self.in_present and not quoted)
            date = self._date(root, clause) if state == ACTUAL and not quoted else 0
            target = next((word for word, slot in places if slot == OBJECT), None)
            target = None if syntax.deprels[root] == "root" or not self.masks else target
            words = ClauseWords(syntax, clause, whole=whole, unit=self.options.unit, target=target)
            for actor, (word, slot) in actors.items():
                tree = words.tree(Mask(word, slot, actor) if self.masks else None)
                if whole or not syntax.english or not _is_empty(syntax, root, word, slot, tree):
                    verb, negated = syntax.lemmas[root], bool(clause.denial)
                    yield Event(self.number, root, verb, slot, negated, actor, word, tree, state, quoted, timing, date)

    def noun_events(self) -> Iterator[Event]:
        for noun in self.reading.noun_events():
            places = [(word, slot) for word, slot in ((noun.doer, SUBJECT), (noun.target, OBJECT)) if word is not None]
            root, verb, timing = noun.word, noun.lemma, noun_timing(noun, self.times)
            quoted, date = bool(self.telling.quoted[self.start + root]), self._date(root, None)
            for actor, (word, slot) in protagonists(self.syntax, places).items():
                tree = noun.tree(self.syntax, slot, self.masks)
                slot = OBJECT if verb == "bear" else slot
                yield Event(self.number, root, verb, slot, False, actor, word, tree, noun.status, quoted, timing, date)

    def _protagonists(self, verb: int, places: list[tuple[int, str]]) -> dict[int, tuple[int, str]]:
        syntax = self.syntax
        found = protagonists(syntax, places)
        if self.unspoken is not None and subject_source(syntax, verb) == (syntax.root, None):
            found.setdefault(self.unspoken, (-1, OBJECT if syntax.is_passive(verb) else SUBJECT))
        return found

    def _date(self, word: int, clause: Clause | None) -> int:
        """In news, the first sentence tells of now, and a perfect of what came before."""
        if not self.may_date:
            return 0
        date = date_of(self.syntax, word, self.telling.is_news)
        if date or not self.telling.is_news or clause is None or not clause.tense:
            return date
        return LATELY if clause.perfect else NOW * (self.number == 0 and self.times[word].cue == "text")


def read_sentence(sentence: Sentence, english: bool, whole: bool, is_past: bool = False) -> Reading:
    """A sentence that is taken `whole` keeps the parser's verbs, as in the paper. `is_past` overrules a root's tag."""
    syntax = Syntax(sentence, english)
    if not whole and syntax.deprels.count("conj") > 1:
        syntax.follow_subjects()
    if english:
        (mend_inversions if whole else mend_verbs)(syntax)
    if is_past and syntax.child(syntax.root, "aux", "aux:pass", "cop") is None:
        syntax.xpos[syntax.root] = "VBD"
    if english and not whole and not STATES.isdisjoint(syntax.words):
        _read_as_adjectives(syntax)
    return Reading(syntax)


def _read_as_adjectives(syntax: Syntax) -> None:
    """Parsers take "was tired" now for a state and now for a passive."""
    for word, form in enumerate(syntax.words):
        copula = syntax.child(word, "aux:pass", "cop") if form in STATES else None
        if copula is not None and syntax.lemmas[copula] == "be" and syntax.child(word, "obl:agent") is None:
            syntax.upos[word], syntax.xpos[word], syntax.lemmas[word], syntax.deprels[copula] = "ADJ", "JJ", form, "cop"
            if (subject := syntax.child(word, "nsubj:pass")) is not None:
                syntax.deprels[subject] = "nsubj"


def _is_empty(syntax: Syntax, root: int, actor: int, slot: str, tree: Tree) -> bool:
    """True of "so he did", where a light verb has nothing to carry, and of the "attention" of "paid attention"."""
    verb = syntax.lemmas[root]
    if slot == OBJECT and actor >= 0:
        if syntax.lemmas[actor] in IDIOM_NOUNS or syntax.lemmas[actor] in ADVERBIAL_NOUNS:
            return True
        if verb not in ("do", "have", "let"):
            return False
    if verb not in LIGHT_VERBS or verb == "pay":
        return False
    return all(syntax.lemmas[word] == "not" for word in compress(tree.indexes, tree.attached))


def _main_clause(reading: Reading, counts: Counter[str]) -> Iterator[Clause]:
    """The filters of the paper's section 5.3."""
    syntax = reading.syntax
    root = syntax.root
    if not 4 <= len(syntax.heads) <= 30:
        counts["left out: sentence of under 4 or over 30 tokens"] += 1
    elif syntax.lemmas[root] == "be" or syntax.child(root, "cop") is not None:
        counts['left out: the verb is "be"'] += 1
    elif not (syntax.xpos[root].startswith("VB") if syntax.english else syntax.is_verb(root)):
        counts["left out: the root is not a verb"] += 1
    else:
        yield reading.clauses[root]


def _direct_protagonists(syntax: Syntax, root: int) -> dict[int, tuple[int, str]]:
    slots, found = {"nsubj": SUBJECT, "obj": OBJECT}, {}
    for word in syntax.children[root]:
        if syntax.deprels[word] in slots and (actor := syntax.sentence.entities[word]) >= 0 and actor not in found:
            found[actor] = (word, slots[syntax.deprels[word]])
    return found
