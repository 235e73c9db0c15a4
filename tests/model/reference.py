"""The paper's definitions, written the slow and obvious way: subtrees are sets, and Gram matrices are dense."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np


@dataclass(frozen=True)
class Tree:
    parents: tuple[int, ...]  # -1 at the root
    words: tuple[int, ...]  # rows of the word vectors; -1 for a stop word

    @property
    def root(self):
        return self.parents.index(-1)

    @property
    def nodes(self):
        return frozenset(range(len(self.parents)))

    def content(self, subtree):
        return frozenset(node for node in subtree if self.words[node] >= 0)

    def holds(self, subtree):
        return self.root in subtree and all(node == self.root or self.parents[node] in subtree for node in subtree)

    def subtrees(self):
        every = (frozenset(nodes) for size in self.nodes for nodes in combinations(sorted(self.nodes), size + 1))
        return [subtree for subtree in every if self.holds(subtree)]

    def moves(self, subtree):
        """M(x), as the nodes to add or drop."""
        return frozenset(node for node in self.nodes if self.holds(subtree ^ {node}))

    def connect(self, nodes):
        """The least rooted subtree that has `nodes`."""
        above = {self.parents[node] for node in nodes} - {-1} | {self.root}
        return frozenset(nodes) if above <= set(nodes) else self.connect(above | set(nodes))

    def visible(self, subtree):
        """All that a kernel sees of a subtree, and the root."""
        return self.content(subtree) | {self.root}

    def unit(self, subtree, vectors):
        """Eq. 12, normalised."""
        rows = [self.words[node] for node in self.content(subtree)]
        mean = vectors[rows].mean(axis=0) if rows else np.zeros(vectors.shape[1])
        return mean / np.linalg.norm(mean) if mean.any() else mean


def random_tree(rng, size, vocabulary, stop_share=0.3):
    """Its root may be any node, and a parent may follow its child, as in a sentence."""
    order = rng.permutation(size).tolist()
    parents = [-1] * size
    for place in range(1, size):
        parents[order[place]] = order[rng.integers(place)]
    words = np.where(rng.random(size) < stop_share, -1, rng.integers(vocabulary, size=size))
    return Tree(tuple(parents), tuple(words.tolist()))


def to_mask(subtree):
    return np.uint64(sum(1 << node for node in subtree))


def to_set(mask):
    return frozenset(node for node in range(64) if int(mask) >> node & 1)


def gram(name, bandwidth, left, right):
    """Between unit vectors. A subtree without a vector is like nothing, not even itself."""
    left, right = np.array(left), np.array(right)
    distances = np.linalg.norm(left[:, None] - right[None], axis=2)
    values = {
        "cosine": left @ right.T,
        "gaussian": np.exp(-(distances**2) / (2 * bandwidth**2)),
        "laplacian": np.exp(-distances / bandwidth),
    }[name]
    return values * left.any(axis=1)[:, None] * right.any(axis=1)


def hsic(x_gram, y_gram):
    """Eq. 4."""
    size = len(x_gram)
    centring = np.eye(size) - 1 / size
    return np.trace(x_gram @ centring @ y_gram @ centring) / size**2


def centre(cross, training):
    """Eq. 6, for new points (rows of `cross`) against the training points."""
    return cross - cross.mean(axis=1, keepdims=True) - training.mean(axis=0) + training.mean()


def phsic(x_cross, x_gram, y_cross, y_gram):
    """Eq. 5."""
    return (centre(x_cross, x_gram) * centre(y_cross, y_gram)).sum(axis=1)
