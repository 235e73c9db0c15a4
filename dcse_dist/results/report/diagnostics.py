"""The figures and curves that show how well the model fits. A curve is a list of points."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.evaluation.auc import roc_curve
from dcse_dist.results.reading import COLLAPSED_SHARE, verdicts
from dcse_dist.results.stored_model import load_model
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import NEGATIVES
from dcse_dist.runtime.store.tables import partitions

_ROC_POINTS, _DIRECTIONS = 120, 40


def diagnostics(folder: Folder, is_of_log: bool) -> dict[str, Any]:
    metrics, trace = folder.read_json("metrics.json"), folder.read_table("trace.parquet")
    metrics["top_share"] *= not is_of_log  # a log has so few activities that one direction may rightly lead
    squares, traces = load_model(folder).spectrum ** 2, {}
    for column in ("objective", "words_kept", "top_share", "acceptance"):
        if known := trace.filter(pc.is_finite(trace[column])).to_pylist():
            traces[column] = [(row["sweep"], row[column]) for row in known]
    return {
        "metrics": metrics,
        "verdicts": verdicts(metrics),
        "collapsed": metrics["top_share"] > COLLAPSED_SHARE,
        "tests": list(_tests(folder, metrics)),
        "trace": traces,
        "spectrum": list(enumerate((squares[:_DIRECTIONS] / (squares.sum() or 1)).tolist(), 1)),
    }


def _tests(folder: Folder, metrics: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """For each kind of negatives that the run has: the AUCs, best first, and the ROC curves."""
    for kind in filter(metrics["auc"].get, NEGATIVES):
        aucs = metrics["auc"][kind]
        scored = pa.concat_tables(
            folder.read_table(name, ["kind", *aucs]) for name in partitions(folder, "predictions")
        )
        real, false = (scored.filter(pc.field("kind") == one) for one in ("positive", kind))
        yield {
            "kind": kind,
            "aucs": sorted(aucs.items(), key=lambda item: -item[1]["value"]),
            "leads": metrics["auc_minus_dcse"][kind],
            "roc": {method: roc_points(real[method].to_numpy(), false[method].to_numpy()) for method in aucs},
        }


def roc_points(positives: np.ndarray, negatives: np.ndarray) -> list[list[float]]:
    """The curve, thinned to points that lie evenly along it."""
    rates, along = roc_curve(positives, negatives), np.linspace(0, 2, _ROC_POINTS)
    return list(np.column_stack([np.interp(along, sum(rates), rate) for rate in rates]).round(4).tolist())
