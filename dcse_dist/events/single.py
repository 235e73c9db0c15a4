"""The event of a sentence that stands alone: a side of a ready-made pair or of one to be scored, or a query."""

from collections import Counter
from collections.abc import Sequence

from dcse_dist.corpus.document import Sentence
from dcse_dist.events.arguments import arguments
from dcse_dist.events.clauses import Clause
from dcse_dist.events.english.idioms import PERSONS
from dcse_dist.events.finding import Event, EventOptions, read_sentence
from dcse_dist.events.narration import Telling
from dcse_dist.events.order import Timing
from dcse_dist.events.reading import Reading
from dcse_dist.events.status import status
from dcse_dist.events.syntax import OBJECT, SUBJECT, Syntax
from dcse_dist.events.trees import ClauseWords, Mask


def single_event(sentences: Sequence[Sentence], number: int, options: EventOptions, marked: int = -1) -> Event:
    """The event of sentence `number`, whatever its verb.

    With `options.in_story` it is read as a story's events are, and always has a protagonist. Otherwise it is the
    whole sentence. `marked` is a word that stands for the user's X.
    """
    telling = Telling.of(sentences)
    whole = not options.in_story or options.unit == "sentence"
    reading = read_sentence(sentences[number], telling.english, whole)
    syntax = reading.syntax
    clause = None if whole else _first_event(reading)
    whole = clause is None  # no clause is made of "was a king" or "said so", but the kernel can still answer for them
    clause = clause or reading.clauses[syntax.root]
    root = clause.word
    mask = _protagonist(syntax, root, options.in_story, marked)
    passive = syntax.is_verb(root) and syntax.is_passive(root)
    slot = mask.slot if mask else OBJECT if passive else SUBJECT
    if options.protagonist != "mask":
        mask = None
    tree = ClauseWords(syntax, clause, whole=whole, unit=options.unit).tree(mask)
    quoted = bool(telling.quoted[sum(len(sentence.words) for sentence in sentences[:number]) + root])
    state, mention = status(syntax, clause, clause.subject, False), mask.word if mask else -1
    negated = bool(clause.denial)
    return Event(number, root, syntax.lemmas[root], slot, negated, -1, mention, tree, state, quoted, Timing((root,)))


def _first_event(reading: Reading) -> Clause | None:
    """That of the main verb, or of the verb that it carries: "began to weep"."""
    root = reading.syntax.root
    for clause in reading.event_clauses(Counter()):
        top = clause
        while top.above is not None and not top.tense and top.word > root and top.relation in ("xcomp", "advcl"):
            top = top.above
        if top.word == root:
            return clause
    return None


def _protagonist(syntax: Syntax, root: int, in_story: bool, marked: int) -> Mask | None:
    """The X, else the first pronoun for a person among the verb's arguments, else its subject.
    A verb without a subject, as in an order, has an unspoken one.

    Outside a story the subject must be a name or a pronoun: in "iron rusts" it is what the sentence is about.
    """
    found = arguments(syntax, root)
    written = [argument for argument in found if argument[0] == marked or syntax.sentence.words[argument[0]] == "X"]
    persons = [argument for argument in found if syntax.english and syntax.words[argument[0]] in PERSONS]
    subject = syntax.child(root, "nsubj", "nsubj:pass")
    if in_story and subject is None and syntax.is_verb(root) and not written and not syntax.is_passive(root):
        return Mask(-1, SUBJECT)  # "Open the door."
    if subject is not None and (syntax.upos[subject] == "PROPN" or syntax.xpos[subject] == "PRP"):
        named = found[:1]
    else:
        named = found[:1] if in_story else []
    return next((Mask(word, slot) for word, slot in (*written, *persons, *named)), None)
