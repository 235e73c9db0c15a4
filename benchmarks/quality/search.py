"""How often test-time DCSE finds the best subtrees of a run's pairs, by comparison with trying them all.

python -m benchmarks.quality.search RUN
"""

import argparse
from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from dcse_dist.model.features.kernel import unit_rows
from dcse_dist.model.features.vectors import find_vectors
from dcse_dist.model.features.vocabulary import SCORED_COLUMNS
from dcse_dist.model.fitted import Model
from dcse_dist.model.items.forest import Forest
from dcse_dist.model.sampler.field_scorer import EXHAUSTIVE, FieldScorer
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.tables import read_table

PAIRS = 1000
MOST_WORDS = 12  # content words a tree, so that brute force has at most 4,096 subtrees a side


def content_masks(parents: list[int], content: int, node: int) -> set[int]:
    """The content words of every subtree rooted at `node`."""
    masks = {1 << node & content}
    for child in (child for child, parent in enumerate(parents) if parent == node):
        below = content_masks(parents, content, child)
        masks |= {mask | more for mask in masks for more in below}
    return masks


def candidates(forest: Forest, tree: int, vectors: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Each subtree's mask and unit vector."""
    nodes = slice(*forest.offsets[tree : tree + 2])
    parents = forest.parents[nodes].tolist()
    masks = sorted(content_masks(parents, int(forest.content[tree]), parents.index(-1)))
    kept = np.array(masks, np.uint64)[:, None] >> np.arange(len(parents), dtype=np.uint64) & 1
    return masks, unit_rows(kept @ vectors[forest.words[nodes]])


def shortfalls(folder: Folder) -> Iterator[tuple[bool, float]]:
    """For each pair, whether it is too large to enumerate, and how far its result is below the optimum."""
    model, pairs = Model.load(lambda name: folder.read(f"model/{name}")), read_table(folder, "pairs", SCORED_COLUMNS)
    pairs = pairs.take(np.random.default_rng(0).permutation(len(pairs))[:PAIRS])
    if not isinstance(model.scorer, FieldScorer):
        raise SystemExit("Only a run with --objective hsic searches for its subtrees.")
    encoded = model.encode(pairs, model.vocabulary(pairs, find_vectors(model.vectors, print)))
    target, forests, vectors = model.scorer, encoded.forests, encoded.vectors
    found = np.stack(target.search(encoded)[0])
    found &= np.stack([forest.content for forest in forests])
    for tree in np.flatnonzero(np.max([forest.words_kept(forest.content) for forest in forests], axis=0) <= MOST_WORDS):
        masks, units = zip(*(candidates(forest, int(tree), vectors) for forest in forests), strict=True)
        a, b = (model.mapping.transform(side) - mean for side, mean in zip(units, target.means, strict=True))
        kept = np.add.outer(*([mask.bit_count() for mask in side] for side in masks))
        values = a @ target.field @ b.T + target.own * np.outer((a**2).sum(1), (b**2).sum(1)) - target.word_cost * kept
        reached = values[masks[0].index(found[0, tree]), masks[1].index(found[1, tree])]
        yield max(values.shape) > EXHAUSTIVE, values.max() - reached


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", metavar="RUN")
    with threadpool_limits(1):
        large, missed = map(np.array, zip(*shortfalls(Folder.at(parser.parse_args().run)), strict=True))
    for name, rows in (("enumerated", ~large), ("searched", large)):
        if rows.any():
            optimal, mean = np.mean(missed[rows] < 1e-3), missed[rows].mean()
            print(f"{name}: {rows.sum():,} pairs, {optimal:.1%} at the optimum, mean shortfall {mean:.3f}")


if __name__ == "__main__":
    main()
