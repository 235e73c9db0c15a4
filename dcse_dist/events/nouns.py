"""Events that a noun tells: "after his arrest", "the takeover of Gillette". Each is written as its verb is."""

from collections.abc import Iterator
from dataclasses import dataclass

from dcse_dist.events.clauses import ACTUAL, GENERAL, POSSIBLE, Clause
from dcse_dist.events.english import event_nouns
from dcse_dist.events.syntax import OBJECT, SUBJECT, Syntax
from dcse_dist.events.trees import Tree
from dcse_dist.events.wording import written_form

_FARTHEST_CLAUSE = 6  # arcs


@dataclass(frozen=True)
class NounEvent:
    word: int
    verb: list[str]  # with its particle
    doer: int | None
    target: int | None
    host: Clause | None  # the clause that it stands in
    link: str  # its preposition
    status: str

    def tree(self, syntax: Syntax, slot: str, masks: bool) -> Tree:
        verb, *rest = self.verb
        if not masks:
            label = self.verb
        else:
            label = ["X", verb, *rest] if slot == SUBJECT or verb == "be" else [verb, "X", *rest]
        key = self.verb[-1] if verb in ("be", "go") else verb
        if slot == OBJECT or self.target is None:
            return Tree([self.word], [-1], [key], [" ".join(label)], [False], False)
        words, labels = [key, syntax.sentence.words[self.target]], [" ".join(label), written_form(syntax, self.target)]
        return Tree([self.word, self.target], [-1, 0], words, labels, [False, False], False)

    @property
    def lemma(self) -> str:
        """As the event's `verb`."""
        return {"born": "bear"}.get(self.verb[-1], self.verb[-1]) if self.verb[0] == "be" else self.verb[0]


def noun_events(syntax: Syntax, clauses: dict[int, Clause]) -> Iterator[NounEvent]:
    """Those that name who did it or to whom, by a possessor or an "of"."""
    for word, noun in enumerate(syntax.words):
        if noun not in event_nouns.VERBS or syntax.upos[word] != "NOUN" or syntax.deprels[word] == "compound":
            continue
        owner, after = syntax.child(word, "nmod:poss"), _after(syntax, word, "of")
        if after is not None and syntax.upos[after] == "NUM":  # "a loss of 3 million"
            continue
        if noun in event_nouns.INTRANSITIVE:
            doer, target = after if owner is None else owner, None
        elif after is not None:
            doer, target = _after(syntax, word, "by") if owner is None else owner, after
        else:
            doer, target = None, owner if noun in event_nouns.UNDERGONE else None
        if doer is None and target is None:
            continue
        case, host = syntax.child(word, "case"), _host(syntax, word, clauses)
        link = "" if case is None else syntax.words[case]
        verb = event_nouns.VERBS[noun].split("_")
        yield NounEvent(word, verb, doer, target, host, link, _status(syntax, word, host, link))


def _after(syntax: Syntax, noun: int, preposition: str) -> int | None:
    for child in syntax.children[noun]:
        case = syntax.child(child, "case")
        if syntax.deprels[child] == "nmod" and case is not None and syntax.words[case] == preposition:
            return child
    return None


def _host(syntax: Syntax, word: int, clauses: dict[int, Clause]) -> Clause | None:
    for _ in range(_FARTHEST_CLAUSE):
        if word < 0 or word in clauses:
            break
        word = syntax.heads[word]
    return clauses.get(word)


def _status(syntax: Syntax, noun: int, host: Clause | None, link: str) -> str:
    """ "His arrest" takes it for granted that he was arrested, unless it is planned, asked for or feared."""
    if not event_nouns.NOT_YET.isdisjoint(syntax.words[child] for child in syntax.children[noun]):
        return POSSIBLE
    if link in ("following", "since"):
        return ACTUAL
    if link not in event_nouns.TIME_LINKS and syntax.lemmas[syntax.heads[noun]] in event_nouns.LOOKING_AHEAD:
        return POSSIBLE
    return ACTUAL if host is None or host.mood in (ACTUAL, GENERAL) else POSSIBLE
