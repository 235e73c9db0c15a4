"""All that one sentence says of its clauses: which are denied, which are facts, and which are events at all."""

from collections import Counter
from collections.abc import Iterator

from dcse_dist.events.clauses import Clause, find_clauses
from dcse_dist.events.complements import CARRIED, Bond, bond
from dcse_dist.events.english import verbs
from dcse_dist.events.polarity import DENYING_WORDS, read_denial
from dcse_dist.events.status import endings, read_mood
from dcse_dist.events.syntax import Syntax

_NO_CLAUSE = frozenset({"amod", "aux", "aux:pass", "case", "compound", "discourse", "fixed", "mark", "punct"})


class Reading:
    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self.clauses = find_clauses(syntax)
        self._folded: set[int] = set()  # verbs whose event is another verb's
        self._inside: set[int] = set()  # verbs that are only part of the event above
        may_deny = not syntax.english or not DENYING_WORDS.isdisjoint(syntax.words)
        marks = endings(syntax)
        for word, clause in self.clauses.items():
            above = clause.above
            tie = bond(syntax, clause)
            if may_deny:
                read_denial(syntax, clause, tie)
            clause.mood = read_mood(syntax, clause, tie, marks[word])
            if above is None:
                continue
            if tie is Bond.INSIDE or (tie is not Bond.NONE and above.word in self._inside):
                self._inside.add(word)
            elif tie in CARRIED and syntax.is_verb(word):
                self._folded.add(above.word)
            elif tie is Bond.NONE and clause.relation == "xcomp":
                above.apart.append(word)

    def event_clauses(self, counts: Counter[str]) -> Iterator[Clause]:
        """In the order of the text. `counts` is told what each filter leaves out."""
        syntax = self.syntax
        for word in sorted(self.clauses):
            clause = self.clauses[word]
            if word in self._folded or word in self._inside:
                continue
            if syntax.upos[word] != "VERB" or (syntax.english and self._is_state(clause)):
                if clause.auxiliaries or syntax.lemmas[word] == "be":
                    counts['left out: the verb is "be"'] += 1
            elif syntax.deprels[word] in _NO_CLAUSE:
                continue
            elif not syntax.english:
                yield clause
            elif self._reports(clause):
                counts["left out: reporting verb"] += 1
            elif not self._only_looks_like_event(clause):
                yield clause

    def _is_state(self, clause: Clause) -> bool:
        """True of "there was a king", and of "was situated", which is "be" with an adjective."""
        syntax, verb = self.syntax, clause.word
        lemma = syntax.lemmas[verb]
        if lemma not in verbs.STATE_PASSIVES:
            return lemma == "be"
        return syntax.is_passive(verb) and syntax.child(verb, "obl:agent") is None

    def _reports(self, clause: Clause) -> bool:
        syntax, verb = self.syntax, clause.word
        if syntax.lemmas[verb] not in verbs.MAY_REPORT:
            return syntax.lemmas[verb] in verbs.REPORTING
        inverted = clause.subject is not None and clause.subject > verb
        return inverted or syntax.deprels[verb] == "parataxis" or syntax.child(verb, "ccomp") is not None

    def _only_looks_like_event(self, clause: Clause) -> bool:
        syntax, verb = self.syntax, clause.word
        form = syntax.words[verb]
        if clause.subject is None and not clause.auxiliaries:
            if form in verbs.PREPOSITION_FORMS and (form != "providing" or syntax.child(verb, "obj") is None):
                return True
            if form in verbs.LABEL_FORMS and clause.first is None and syntax.child(verb, "obl:agent") is None:
                return clause.relation == "acl" or form in ("given", "named", "called")
        if syntax.deprels[verb] == "parataxis" and clause.subject is not None and syntax.child(verb, "obj") is None:
            return syntax.words[clause.subject] in ("you", "i") and syntax.xpos[verb] == "VBP"  # "you see"
        # "as fast as his legs could carry him"
        return (
            clause.link == "as"
            and clause.relation == "advcl"
            and syntax.upos[clause.governor] in ("ADV", "ADJ")
            and clause.governor not in self.clauses
        )
