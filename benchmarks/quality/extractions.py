"""Whether a run's extractions are whole events that recur: python -m benchmarks.quality.extractions RUN [--show N]"""

import argparse

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.api import Run, open_run
from dcse_dist.events.columns import node_offsets, nodes
from dcse_dist.runtime.store.schemas import SIDES

NEEDING_SHARE, FEWEST_EVENTS, FEWEST_GROUPS = 0.85, 30, 3
_TREE = [f"{side}_{name}" for side in SIDES for name in ("parents", "words", "labels", "slot")]


def subject_events(pairs: pa.Table, side: str) -> pa.Table:
    """Each one's verb, whether a word with a vector follows that and hangs from it, and whether it was kept alone."""
    offsets, parents = node_offsets(pairs, side), nodes(pairs, side, "parents").to_numpy()
    starts, roots = np.repeat(offsets[:-1], np.diff(offsets)), np.flatnonzero(parents < 0)
    own_root, has_word = (
        np.repeat(roots, np.diff(offsets)),
        pc.binary_length(nodes(pairs, side, "words")).to_numpy() > 0,
    )
    follows = (starts + parents == own_root) & (np.arange(len(parents)) > own_root) & has_word
    verbs = nodes(pairs, side, "labels").take(roots)
    columns = {"verb": verbs, "complement": np.logical_or.reduceat(follows, offsets[:-1])}
    events = pa.table(columns | {"alone": pc.equal(verbs, pairs[f"{side}_event"])})
    return events.filter(pc.equal(pairs[f"{side}_slot"], "subject"))


def report(run: Run, shown: int) -> None:
    pairs, extractions = run.table("pairs", ["pair_id", *_TREE]), run.table("extractions")
    pairs = pairs.take(pc.index_in(extractions["pair_id"], pairs["pair_id"].combine_chunks())).combine_chunks()
    for side in SIDES:
        pairs = pairs.append_column(f"{side}_event", extractions[f"{side}_event"])
    events = pa.concat_tables(subject_events(pairs, side) for side in SIDES)
    verbs = events.group_by("verb").aggregate([("complement", "mean"), ("alone", "sum"), ("alone", "count")])
    verbs = verbs.filter((pc.field("complement_mean") >= NEEDING_SHARE) & (pc.field("alone_count") >= FEWEST_EVENTS))
    alone = pc.sum(verbs["alone_sum"]).as_py() / pc.sum(verbs["alone_count"]).as_py()
    groups = extractions.group_by("rule_id").aggregate([("group_id", "count_distinct")]).drop_null()
    recurring = np.count_nonzero(groups["group_id_count_distinct"].to_numpy() >= FEWEST_GROUPS)
    print(f"Verbs that need a complement and are kept alone: {alone:.1%}")
    print(f"Pairs of events that were extracted from {FEWEST_GROUPS} groups or more: {recurring:,}")
    for row in extractions.take(np.random.default_rng(0).permutation(len(extractions))[:shown]).to_pylist():
        print(f"{row['x_event']} -> {row['y_event']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", metavar="RUN")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print this many extractions")
    arguments = parser.parse_args()
    report(open_run(arguments.run), arguments.show)
