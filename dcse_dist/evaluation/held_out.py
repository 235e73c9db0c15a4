"""The tests on held-out documents: negatives, order and cloze. The test set is bounded, so it is gathered."""

from functools import partial
from operator import call
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.evaluation import order
from dcse_dist.evaluation.auc import bootstrap
from dcse_dist.evaluation.cloze import held_out_questions
from dcse_dist.evaluation.methods import by_method, score_by_all
from dcse_dist.evaluation.negatives import PLACE_COLUMNS, random_partners, same_document_partners
from dcse_dist.evaluation.splits import Layout, Selection
from dcse_dist.events.columns import with_links
from dcse_dist.model.features.vectors import Vectors
from dcse_dist.model.fitted import Model
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.executor.sums import join_tables
from dcse_dist.runtime.store.ids import from_hex
from dcse_dist.runtime.store.schemas import EVENT, NEGATIVES, SIDES

# The metrics where no pair is held out.
UNTESTED: dict[str, Any] = {
    "auc": dict.fromkeys(NEGATIVES),
    "auc_minus_dcse": dict.fromkeys(NEGATIVES),
    "order": None,
    "cloze": None,
    "test_pairs": 0,
    "test_documents": 0,
    "share_of_words_kept": None,
}


class HeldOutResults(NamedTuple):
    pairs: pa.Table  # the test pairs, then the negatives, with their `kind`
    scored: pa.Table  # for each of them, its events and all methods' scores
    metrics: dict[str, Any]


def evaluate(model: Model, vectors: Vectors, layout: Layout, seed: int, executor: Executor) -> HeldOutResults:
    pairs, questions = _test_set(layout, seed, executor), held_out_questions(layout, seed, executor)
    positives = pairs.filter(pc.equal(pairs["kind"], "positive"))
    tables = [pairs, order.both_ways(positives), *(questions.pairs() if questions else ())]
    scored, both_ways, *choices = score_by_all(model, vectors, tables, layout, executor)
    metrics = _against_negatives(pairs, scored, seed, executor)
    metrics["order"] = order.measure(positives, by_method(both_ways), seed)
    if questions:
        metrics["cloze"] = questions.measure(by_method(pa.concat_tables(choices)), seed)
    return HeldOutResults(pairs, scored, metrics)


def _against_negatives(pairs: pa.Table, scored: pa.Table, seed: int, executor: Executor) -> dict[str, Any]:
    kinds, groups = pairs["kind"].to_numpy(), from_hex(pairs["group_id"])
    positive = kinds == "positive"
    aucs, differences = dict.fromkeys(NEGATIVES), dict.fromkeys(NEGATIVES)
    tasks = {}
    for kind in (kind for kind in NEGATIVES if (kinds == kind).any()):
        rows = positive | (kinds == kind)
        scores = {method: values[rows] for method, values in by_method(scored).items()}
        tasks[kind] = partial(bootstrap, scores, positive[rows], groups[rows], "dcse", seed)
    for kind, found in zip(tasks, executor.map("intervals", call, list(tasks.values())), strict=True):
        aucs[kind], differences[kind] = found
    kept, in_all = (
        sum(scored[f"{side}_words_{name}"].to_numpy()[positive].sum() for side in SIDES) for name in ("kept", "in_all")
    )
    return {
        "auc": aucs,
        "auc_minus_dcse": differences,
        "test_pairs": int(positive.sum()),
        "test_documents": len(np.unique(groups[positive])),
        "share_of_words_kept": float(kept / max(in_all, 1)),
    }


def _test_set(layout: Layout, seed: int, executor: Executor) -> pa.Table:
    positives, same_document = executor.reduce(partial(_gather, seed), layout.test, join_tables, step="test pairs")
    partners = random_partners(from_hex(positives["group_id"]), np.random.default_rng([seed, 2**34]))
    random = _with_y(positives.filter(partners >= 0), positives.take(partners[partners >= 0]), "y")
    kinds = {"positive": positives, "random": random, "same_document": same_document}
    return pa.concat_tables(table.append_column("kind", pa.repeat(kind, len(table))) for kind, table in kinds.items())


def _gather(seed: int, selection: Selection) -> tuple[pa.Table, pa.Table]:
    """The test pairs of a partition, and their same-document negatives."""
    folder, (piece,), negatives = selection.folder, selection.pieces, []
    rows = selection.rows(piece)
    places = folder.read_table(piece.file, [*PLACE_COLUMNS, "group_id"])
    parts = pc.binary_join_element_wise(places["doc_id"], places["group_id"], "")  # where a book counts in parts
    partners, sides = same_document_partners(places.drop_columns("doc_id").append_column("doc_id", parts), rows, seed)
    needed = np.union1d(partners[partners >= 0], rows)
    pairs = folder.read_rows(piece.file, needed)
    positives = pairs.take(np.searchsorted(needed, rows))
    for number, side in enumerate(SIDES):
        chosen = (partners >= 0) & (sides == number)
        negatives.append(_with_y(positives.filter(chosen), pairs.take(np.searchsorted(needed, partners[chosen])), side))
    return positives, pa.concat_tables(negatives)


def _with_y(pairs: pa.Table, donors: pa.Table, side: str) -> pa.Table:
    for name in with_links(pairs, EVENT.names):
        pairs = pairs.set_column(pairs.column_names.index(f"y_{name}"), f"y_{name}", donors[f"{side}_{name}"])
    return pairs
