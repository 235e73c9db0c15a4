"""Negatives for the test: each keeps a test pair's x and gives it another y."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.runtime.store.ids import from_hex, mix
from dcse_dist.runtime.store.schemas import SIDES

PLACE_COLUMNS = ["pair_id", "doc_id", "chain", "x_sentence", "x_root", "y_sentence", "y_root"]
Place = tuple[int, int]  # sentence and root


def random_partners(groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each pair, the pair whose y it takes: from another group of documents, unless there is only one.

    -1 if it is the only pair.
    """
    if len(groups) < 2:
        return np.full(len(groups), -1)
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) == 1:
        groups, sizes = np.arange(len(groups)), np.ones(len(groups), np.int64)
    # In the order of the groups, draw among all places but the pair's own group's, and step over those.
    first, size = (np.cumsum(sizes) - sizes)[groups], sizes[groups]
    drawn = rng.integers(0, len(groups) - size)
    return np.argsort(groups, kind="stable")[np.where(drawn < first, drawn, drawn + size)]


def same_document_partners(pairs: pa.Table, rows: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """For each of `rows`, the row and the side of another event of its document; row -1 if there is none.

    `pairs` has all pairs of those documents. The event has the same protagonist where one such is left,
    and is never x itself or an event paired with x.
    """
    relevant = np.flatnonzero(pc.is_in(pairs["doc_id"], pairs["doc_id"].take(rows).unique()).to_numpy())
    listed = dict(zip(relevant.tolist(), pairs.select(PLACE_COLUMNS[1:]).take(relevant).to_pylist(), strict=True))
    pools: dict[tuple[str, int | None], dict[Place, tuple[int, int]]] = defaultdict(dict)
    barred: dict[tuple[str, Place], set[Place]] = defaultdict(set)
    for row, pair in listed.items():
        places = [(pair[f"{side}_sentence"], pair[f"{side}_root"]) for side in SIDES]
        for side, place in enumerate(places):
            barred[pair["doc_id"], place].update(places)
            for chain in (pair["chain"], None):
                pools[pair["doc_id"], chain].setdefault(place, (row, side))
    events = {key: list(pool.values()) for key, pool in pools.items()}
    ranks = {key: {place: rank for rank, place in enumerate(pool)} for key, pool in pools.items()}

    def partner(row: int, luck: int) -> tuple[int, int]:
        pair = listed[row]
        taken = barred[pair["doc_id"], (pair["x_sentence"], pair["x_root"])]
        for key in ((pair["doc_id"], pair["chain"]), (pair["doc_id"], None)):
            skipped = sorted(ranks[key][place] for place in taken if place in ranks[key])
            if free := len(events[key]) - len(skipped):
                rank = luck % free
                for other in skipped:  # the free ones are not listed, as a novel's heroine has thousands
                    rank += other <= rank
                return events[key][rank]
        return -1, 0

    lucks = mix(from_hex(pairs["pair_id"].take(rows)), seed, 2).tolist()
    found = np.array(list(map(partner, rows.tolist(), lucks)), np.int64).reshape(-1, 2)
    return found[:, 0], found[:, 1]
