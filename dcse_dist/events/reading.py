"""All that one sentence says of its clauses: which are denied, which are facts, and which are events at all."""

from collections import Counter
from collections.abc import Iterator

from dcse_dist.events.arguments import is_someone
from dcse_dist.events.clauses import Clause, find_clauses
from dcse_dist.events.complements import CARRIED, Bond, bond
from dcse_dist.events.english import verbs
from dcse_dist.events.english.event_nouns import TIME_LINKS, VERBS
from dcse_dist.events.nouns import NounEvent, noun_events
from dcse_dist.events.polarity import DENYING_WORDS, read_denial
from dcse_dist.events.status import endings, read_mood
from dcse_dist.events.syntax import Syntax

_NO_CLAUSE = frozenset({"amod", "aux", "aux:pass", "case", "compound", "discourse", "fixed", "mark", "punct"})
_QUOTING = frozenset("\"'“”‘’:")


class Reading:
    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self.clauses = find_clauses(syntax)
        self._folded: set[int] = set()  # verbs whose event is another verb's
        self._inside: set[int] = set()  # verbs that are only part of the event above
        may_deny = not syntax.english or not DENYING_WORDS.isdisjoint(syntax.words)
        marks = self._marks = endings(syntax)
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

    def noun_events(self) -> list[NounEvent]:
        """One that only dates its clause, as "after his arrest" does, is then no part of that clause's event."""
        if not self.syntax.english or VERBS.keys().isdisjoint(self.syntax.words):
            return []
        found = list(noun_events(self.syntax, self.clauses))
        for noun in found:
            if noun.host is not None and noun.link in TIME_LINKS:
                noun.host.apart.append(noun.word)
        return found

    def event_clauses(self, counts: Counter[str]) -> Iterator[Clause]:
        """In the order of the text. `counts` is told what each filter leaves out."""
        syntax = self.syntax
        for word in sorted(self.clauses):
            clause = self.clauses[word]
            if word in self._folded or word in self._inside:
                continue
            if syntax.english and syntax.upos[word] == "ADJ" and syntax.words[word] in verbs.STATES:
                if syntax.child(word, "cop") is not None and syntax.child(word, "csubj", "expl") is None:
                    yield clause
            elif syntax.upos[word] != "VERB" or (syntax.english and self._is_state(clause)):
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
        if lemma == "be" or lemma in verbs.RELATIONS:
            return True
        return lemma in verbs.STATE_PASSIVES and syntax.is_passive(verb) and syntax.child(verb, "obl:agent") is None

    def _reports(self, clause: Clause) -> bool:
        syntax, verb = self.syntax, clause.word
        lemma = syntax.lemmas[verb]
        if lemma not in verbs.MAY_REPORT and lemma not in verbs.REPORTING:
            return False
        inverted = clause.subject is not None and clause.subject > verb
        reported = syntax.child(verb, "ccomp")
        if inverted or syntax.deprels[verb] == "parataxis":
            return True
        if reported is not None:
            return lemma not in verbs.DECLARING or reported < verb or syntax.child(reported, "mark") is None
        start, mark = self._marks[verb]
        if mark == ":" or (verb - start < 4 and syntax.word_at(start - 1) in _QUOTING):
            return True
        return lemma in verbs.REPORTING and not self._is_deed(verb)

    def _is_deed(self, verb: int) -> bool:
        """True of "told a lie", "told him to go" and "did not answer", where nothing is reported."""
        syntax = self.syntax
        target = syntax.child(verb, "obj")
        if target is not None and syntax.upos[target] == "NOUN" and not is_someone(syntax.sentence, target):
            return syntax.lemmas[verb] != "say" or syntax.lemmas[target] in verbs.SAYINGS
        if syntax.lemmas[verb] not in ("answer", "ask", "reply", "tell") or syntax.sentence.words[0].islower():
            return False
        return syntax.child(verb, "xcomp") is not None or self._marks[verb] == (0, "")  # no quotation is near

    def _only_looks_like_event(self, clause: Clause) -> bool:
        syntax, verb = self.syntax, clause.word
        form = syntax.words[verb]
        if clause.subject is None and not clause.auxiliaries:
            if form in verbs.PREPOSITION_FORMS and (form != "providing" or syntax.child(verb, "obj") is None):
                return True
            if syntax.child(verb, "obl:agent") is not None:
                return syntax.word_at(verb - 1) == "("  # "(played by Ann Lee)"
            if form in verbs.LABEL_FORMS and clause.above is not None and clause.first is None:
                return clause.relation == "acl" or form in ("given", "named", "called")
        # "as fast as his legs could carry him"
        return (
            clause.link == "as"
            and clause.relation == "advcl"
            and syntax.upos[clause.governor] in ("ADV", "ADJ")
            and clause.governor not in self.clauses
        )
