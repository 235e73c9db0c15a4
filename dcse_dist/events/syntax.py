"""One Universal Dependencies tree, with quick answers about its words."""

from dcse_dist.corpus.document import Sentence
from dcse_dist.events.english.valency import INTRANSITIVE
from dcse_dist.events.english.verbs import TRANSITIVE

SUBJECT, OBJECT = "subject", "object"
CASE = "case"  # the slot of every event of a log
SUBJECTS = ("nsubj", "nsubj:pass", "csubj", "csubj:pass", "expl")

_MOST_CHILDREN = 64
_LOOSE = frozenset({"advcl", "appos", "ccomp", "conj", "dep", "list", "parataxis", "punct"})


class Syntax:
    """The lists have an item a word. They are copies, which `events.repairs` may mend."""

    def __init__(self, sentence: Sentence, english: bool = True) -> None:
        self.sentence, self.english = sentence, english
        self.words = list(map(str.lower, sentence.words))
        self.lemmas = list(map(str.lower, sentence.lemmas))
        self.upos, self.xpos = list(sentence.upos), list(sentence.xpos)
        self.heads, self.deprels = list(sentence.heads), list(sentence.deprels)
        self.root = self.heads.index(-1)
        self.children: list[list[int]] = [[] for _ in range(len(self.heads) + 1)]  # [-1] holds the root
        for word, head in enumerate(self.heads):
            self.children[head].append(word)
        if len(self.heads) > _MOST_CHILDREN:
            self._limit_children()
        self._passive: dict[int, bool] = {}

    def _limit_children(self) -> None:
        """A word forgets its farthest children, so no question about it costs more than a constant.

        They still know their head: a table parsed as one sentence keeps its events.
        """
        for head, children in enumerate(self.children):
            if len(children) > _MOST_CHILDREN:
                close = [child for child in children if self.deprels[child] not in _LOOSE]
                loose = [child for child in children if self.deprels[child] in _LOOSE]
                close.sort(key=lambda child, head=head: abs(child - head))  # type: ignore[misc]
                children[:] = sorted(close[:_MOST_CHILDREN] + loose[:4] + loose[4:][-2:])

    def follow_subjects(self) -> None:
        """In "it rained and he ran and hid", the last verb is joined to the second, whose subject it shares."""
        latest: dict[int, int] = {}  # by the first conjunct
        for word in [word for word, relation in enumerate(self.deprels) if relation == "conj"]:
            if self.child(word, *SUBJECTS) is not None:
                latest[self.heads[word]] = word
            elif self.heads[word] in latest and self.is_verb(word):
                self.attach(word, latest[self.heads[word]], "conj")

    def child(self, word: int, *deprels: str) -> int | None:
        for child in self.children[word]:
            if self.deprels[child] in deprels:
                return child
        return None

    def attach(self, word: int, head: int, deprel: str) -> None:
        """`head` must not lie below `word`."""
        siblings = self.children[self.heads[word]]
        if word in siblings:
            siblings.remove(word)
        if len(self.children[head]) < 2 * _MOST_CHILDREN:
            self.children[head] = sorted([*self.children[head], word])
        self.heads[word], self.deprels[word] = head, deprel

    def word_at(self, place: int) -> str:
        """In lower case; "" outside the sentence."""
        return self.words[place] if 0 <= place < len(self.words) else ""

    def has_feature(self, word: int, feature: str) -> bool:
        """`feature` is written as in CoNLL-U: "Mood=Imp"."""
        feats = self.sentence.feats
        return feats is not None and feature in feats[word]

    def is_verb(self, word: int) -> bool:
        return self.upos[word] == "VERB"

    def is_passive(self, verb: int) -> bool:
        if (known := self._passive.get(verb)) is None:
            known = self._passive[verb] = self._is_english_passive(verb) if self.english else self._is_marked(verb)
        return known

    def _is_marked(self, verb: int) -> bool:
        if self.child(verb, "nsubj:pass", "aux:pass", "obl:agent", "expl:pass") is not None:
            return True
        return self.has_feature(verb, "Voice=Pass")

    def _is_english_passive(self, verb: int) -> bool:
        tag, lemma, relation = self.xpos[verb], self.lemmas[verb], self.deprels[verb]
        if self._is_marked(verb):
            return lemma not in ("come", "fall", "go", "arrive", "rise")  # "she was gone"
        if tag == "VBN" and self.lemmas[last := self.children[verb][0] if self.children[verb] else verb] == "be":
            return lemma not in INTRANSITIVE and self.words[last] not in ("'s", "’s")  # "was she hit?"
        if tag not in ("VBN", "VBD") or self.child(verb, "nsubj", "aux", "obj", "ccomp") is not None:
            return False
        if lemma in INTRANSITIVE and (lemma != "try" or self.child(verb, "xcomp") is not None):
            return False
        if relation == "root":  # "Admitted on Monday."
            return lemma in TRANSITIVE and self.child(verb, "xcomp") is None
        if relation != "conj":
            return relation == "acl" or (tag == "VBN" and relation in ("advcl", "xcomp"))
        first = self.heads[verb]
        is_chained = self.deprels[first] == "conj" and self.child(first, *SUBJECTS) is None
        return (tag == "VBN" or lemma in TRANSITIVE) and not is_chained and self.is_passive(first)
