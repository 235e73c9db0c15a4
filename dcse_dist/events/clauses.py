"""A sentence as clauses: each one's tense, its link to the clause above, and its adverbs."""

from dcse_dist.events.english import cues
from dcse_dist.events.syntax import SUBJECTS, Syntax

PAST, PRESENT, MODAL = "past", "present", "modal"
ACTUAL, GENERAL, POSSIBLE, QUESTION, COMMAND = "actual", "general", "possible", "question", "command"

_SUBJECTS = frozenset(SUBJECTS)
_AUXILIARIES = frozenset({"aux", "aux:pass", "cop"})
_ADVERBIALS = frozenset({"advmod", "obl:npmod", "obl:tmod", "obl:unmarked", "cc:preconj", "cc", "discourse", "dep"})
_TENSES = {"VBD": PAST, "VBZ": PRESENT, "VBP": PRESENT, "MD": MODAL}
_DEEPEST = 60  # arcs between a clause and the one above


class Clause:
    """A verb, or what follows "be", with its own function words. `events.reading` has the last fields filled in."""

    def __init__(self, syntax: Syntax, word: int, above: "Clause | None") -> None:
        self.word, self.above = word, above
        self.relation = syntax.deprels[word]
        self.governor = syntax.heads[word]  # the word that it hangs on, which may be a noun of the clause above
        self.first: Clause | None = None  # for a conjunct, whose place in the sentence it takes over
        self.shares = False  # whether it also has that clause's subject and auxiliaries
        self.subject: int | None = None  # its own
        self.auxiliaries: list[int] = []
        self.adverbs: list[int] = []  # with conjunctions
        self.link = ""  # "after", "if", "to", "as soon as"
        self.tense = ""  # none if it is not finite
        self.perfect = False
        self.denial = ""  # "not", "nearly" or "hardly", as it is written before the verb
        self.denying: list[int] = []  # the words which that stands for, and negations that deny nothing
        self.apart: list[int] = []  # complements that are events of their own and no part of this one
        self.mood = ACTUAL  # its status, but for what the verb itself means

        marks, deprels = [], syntax.deprels
        for child in syntax.children[word]:
            relation = deprels[child]
            if relation in _SUBJECTS:
                self.subject = child
            elif relation in _AUXILIARIES:
                self.auxiliaries.append(child)
                self.adverbs += syntax.children[child]  # "never did he"
            elif relation == "mark":
                marks.append(child)
            elif relation in _ADVERBIALS:
                self.adverbs.append(child)
        if syntax.english:
            self._read_tense(syntax)
            if self.relation != "root" or marks:
                self.link = self._read_link(syntax, marks)
        if self.relation == "conj" and above is not None and above.word == self.governor:
            self._join(syntax, above)

    def _read_tense(self, syntax: Syntax) -> None:
        if not self.auxiliaries:
            self.tense = _TENSES.get(syntax.xpos[self.word], PAST if self.subject is not None else "")
            if self.subject is not None and syntax.xpos[self.word] in ("VB", "VBG"):
                self.tense = ""
            return
        opener, tag = syntax.words[self.auxiliaries[0]], syntax.xpos[self.auxiliaries[0]]
        after = syntax.xpos[self.auxiliaries[1] if len(self.auxiliaries) > 1 else self.word]
        self.perfect = (opener in cues.HAVE and after in ("VBN", "VBD")) or (
            opener in ("had", "having") and after != "VB"
        )
        if opener in ("'d", "’d"):
            self.tense = PAST if self.perfect else MODAL
        elif opener in cues.MODALS or (opener == "had" and syntax.word_at(self.auxiliaries[0] + 1) == "better"):
            self.tense, self.perfect = MODAL, False
        else:
            self.tense = PAST if opener in cues.PAST_AUXILIARIES else _TENSES.get(tag, "")

    def _read_link(self, syntax: Syntax, marks: list[int]) -> str:
        words = syntax.words
        if self.subject is None:
            phrase = f"{syntax.word_at(self.word - 2)} {syntax.word_at(self.word - 1)}"
        else:
            start = min((self.subject, *syntax.children[self.subject][:1]))
            phrase = f"{syntax.word_at(start - 2)} {syntax.word_at(start - 1)}"
            if phrase == "the time" and syntax.word_at(start - 3) == "by":
                return "by the time"
        if phrase in cues.PHRASE_LINKS:  # however the parser took it
            return cues.PHRASE_LINKS[phrase]
        link = words[marks[0]] if marks else ""
        if marks:
            before, after = syntax.word_at(marks[0] - 1), syntax.word_at(marks[0] + 1)
            if f"{link} {after}" in cues.PHRASE_LINKS:
                link = cues.PHRASE_LINKS[f"{link} {after}"]
            elif len(marks) > 1 and words[marks[-1]] == "to" and link not in cues.CONDITIONS:
                link = "to"
            elif link != "to":
                link = cues.PHRASE_LINKS.get(f"{before} {link}", link)
        elif self.relation in ("advcl", "ccomp"):
            opening = (words[adverb] for adverb in self.adverbs if adverb < (self.subject or self.word))
            link = next((word for word in opening if word in cues.ADVERB_LINKS), "")
        return link

    def _join(self, syntax: Syntax, first: "Clause") -> None:
        self.first = first
        self.relation, self.governor, self.above = first.relation, first.governor, first.above
        tag, first_tag = syntax.xpos[self.word], syntax.xpos[first.word]
        if self.subject is None and not self.auxiliaries and not self.link:
            # Taggers mix up the past tense and the participle, and the present and the bare verb.
            self.shares = tag == first_tag or tag not in ("VBD", "VBZ") or (tag == "VBD" and first_tag == "VBN")
            if tag in ("VBD", "VBN") and first_tag == "VB" and syntax.words[self.word] != syntax.lemmas[self.word]:
                self.shares, self.tense = False, PAST
        if self.shares:
            self.tense, self.perfect = first.tense, first.perfect
        elif self.tense and not first.tense and first.above is not None:
            # A finite verb cannot be joined to "to go" or "going": it belongs with the clause above.
            self._join(syntax, first.above.first or first.above) if first.above.tense else None
            return
        if not self.link and (self.subject is None or not any(syntax.words[word] == "but" for word in self.adverbs)):
            self.link = first.link

    @property
    def is_inverted(self) -> bool:
        """As in "did he go"."""
        return self.subject is not None and bool(self.auxiliaries) and self.auxiliaries[0] < self.subject < self.word


def find_clauses(syntax: Syntax) -> dict[int, Clause]:
    """By their words. A clause comes after the one above it."""
    heads = syntax.heads
    words = {word for word, tag in enumerate(syntax.upos) if tag == "VERB"}
    for word in [word for word, tag in enumerate(syntax.upos) if tag == "AUX"]:
        if syntax.deprels[word] == "cop":
            words.add(heads[word])
        elif syntax.children[word] and syntax.deprels[word] not in _AUXILIARIES:
            words.add(word)
    words.add(syntax.root)
    below: dict[int, list[int]] = {}
    for word in sorted(words):
        head = heads[word]
        for _ in range(_DEEPEST):
            if head < 0 or head in words:
                break
            head = heads[head]
        below.setdefault(head if head in words else -1, []).append(word)
    clauses: dict[int, Clause] = {}
    waiting = [-1]
    for head in waiting:
        for word in below.get(head, ()):
            clauses[word] = Clause(syntax, word, clauses.get(head))
            waiting.append(word)
    return clauses
