"""Which words of a document are events, and whose."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from dcse_dist.corpus.document import Sentence
from dcse_dist.events.arguments import protagonists
from dcse_dist.events.clauses import Clause
from dcse_dist.events.english.idioms import LIGHT_VERBS
from dcse_dist.events.order import Timing, timings
from dcse_dist.events.reading import Reading
from dcse_dist.events.repairs import mend_inversions, mend_verbs
from dcse_dist.events.status import is_told_in_present, status
from dcse_dist.events.syntax import OBJECT, SUBJECT, Syntax
from dcse_dist.events.trees import Mask, Tree, build_tree
from dcse_dist.events.wording import is_idiom_noun
from dcse_dist.parsing.coreference.quotes import quoted_words
from dcse_dist.parsing.english.detection import is_english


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
    step: int = 0


@dataclass(frozen=True)
class Telling:
    """What holds for a whole document."""

    english: bool
    in_present: bool
    quoted: bytearray  # a flag a word

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Telling":
        english = is_english(chain.from_iterable(sentence.words for sentence in sentences))
        return cls(english, english and is_told_in_present(sentences), quoted_words(sentences))


def find_events(
    sentences: Sequence[Sentence], telling: Telling, options: EventOptions, counts: Counter[str]
) -> Iterator[Event]:
    """An event for each actor of each verb, in the order of the text. `counts` is told what each filter leaves out."""
    whole, masks = options.unit == "sentence", options.protagonist == "mask"
    end = 0
    for number, sentence in enumerate(sentences):
        start, end = end, end + len(sentence.words)
        reading = read_sentence(sentence, telling.english, whole)
        syntax, times = reading.syntax, None
        for clause in _main_clause(reading, counts) if whole else reading.event_clauses(counts):
            root = clause.word
            actors = _direct_protagonists(syntax, root) if whole else protagonists(syntax, root)
            if not actors:
                counts["left out: no protagonist as subject or object"] += 1
                continue
            if times is None:
                times = timings(syntax, reading.clauses) if options.order == "time" else {}
            timing, quoted = times.get(root) or Timing((root,)), bool(telling.quoted[start + root])
            doer = next((word for word, slot in actors.values() if slot == SUBJECT), None)
            state = status(syntax, clause, doer, telling.in_present and not quoted)
            for actor, (word, slot) in actors.items():
                if syntax.english and not whole and slot == OBJECT and is_idiom_noun(syntax, root, word):
                    continue
                mask = Mask(word, slot, actor) if masks else None
                tree = build_tree(syntax, clause, mask, whole=whole, unit=options.unit)
                if not whole and slot == SUBJECT and _is_empty(syntax, root, tree):
                    continue
                negated = bool(clause.denial)
                yield Event(number, root, syntax.lemmas[root], slot, negated, actor, word, tree, state, quoted, timing)


def read_sentence(sentence: Sentence, english: bool, whole: bool) -> Reading:
    """A sentence that is taken `whole` keeps the parser's verbs, as in the paper."""
    syntax = Syntax(sentence, english)
    if english:
        (mend_inversions if whole else mend_verbs)(syntax)
    return Reading(syntax)


def _is_empty(syntax: Syntax, root: int, tree: Tree) -> bool:
    """True of "so he did" and "all that he had", where a light verb has nothing to carry."""
    return (
        syntax.english
        and syntax.lemmas[root] in LIGHT_VERBS
        and syntax.lemmas[root] != "pay"
        and not any(tree.attached)
    )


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
