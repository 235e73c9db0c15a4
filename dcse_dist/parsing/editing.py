"""A tree that is being rewritten."""

from dcse_dist.corpus.document import Sentence
from dcse_dist.parsing.english import grammar
from dcse_dist.parsing.tags import coarse_tag


class EditableTree:
    """A copy of a sentence's columns, with each word's children. Every edit keeps it a tree."""

    def __init__(self, sentence: Sentence) -> None:
        self.words = [word.lower() for word in sentence.words]
        self.heads = list(sentence.heads)
        self.labels = [label.lower() for label in sentence.deprels]
        self.lemmas = [
            grammar.NEGATION if word in grammar.CONTRACTED_NEGATIONS else lemma
            for word, lemma in zip(self.words, sentence.lemmas, strict=True)
        ]
        self.tags = [
            "CCONJ" if tag == "CONJ" else tag or coarse_tag(penn)
            for tag, penn in zip(sentence.upos, sentence.xpos, strict=True)
        ]
        self.penn = list(sentence.xpos)
        self.children: list[list[int]] = [[] for _ in range(len(self.heads) + 1)]  # [-1] holds the root
        for word, head in enumerate(self.heads):
            self.children[head].append(word)

    def top_down(self) -> list[int]:
        order = list(self.children[-1])
        for word in order:
            order += self.children[word]
        return order

    def child(self, word: int, *labels: str) -> int | None:
        """The first with one of the labels."""
        return min((child for child in self.children[word] if self.labels[child] in labels), default=None)

    def attach(self, word: int, head: int, label: str = "") -> None:
        """`head` must not lie below `word`."""
        self.children[self.heads[word]].remove(word)
        self.children[head].append(word)
        self.heads[word], self.labels[word] = head, label or self.labels[word]

    def promote(self, word: int, old_head_label: str, only: frozenset[str] | None = None) -> None:
        """Put `word` in its head's place. It takes its siblings along, or those with a label in `only`."""
        head = self.heads[word]
        self.attach(word, self.heads[head])
        for sibling in list(self.children[head]):
            if self.labels[sibling] in only if only else self.labels[sibling] not in ("mwe", "pcomp"):
                self.attach(sibling, word)
        self.attach(head, word)
        self.labels[word], self.labels[head] = self.labels[head], old_head_label
