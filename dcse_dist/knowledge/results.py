"""Reading a finished run's results, and saying in words what they show."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.knowledge.rules import STRONGEST_FIRST
from dcse_dist.runtime.folder import ROW_GROUP, Folder
from dcse_dist.runtime.schemas import RULES

COLLAPSED_SHARE = 0.5
_NEGATIVES = {"random": "random negatives", "same_document": "negatives from the same document"}


def strongest_rules(folder: Folder, top: int) -> pa.Table:
    """Attested rules only. Each partition is sorted, so its first rows are all that is read of it."""
    heads = [RULES.empty_table()]
    for name in folder.names("rules"):
        table = folder.read_group(name, 0) if top <= ROW_GROUP else folder.read_table(name)
        heads.append(table.slice(0, top).filter(pc.field("strength") > 0))
    return pa.concat_tables(heads).sort_by(STRONGEST_FIRST).slice(0, top)


def verdicts(metrics: dict[str, Any]) -> list[str]:
    """What a reader must not miss in metrics.json."""
    said = []
    if not metrics["auc"]["random"]:
        said.append("Too few pairs were held out for an AUC. With few documents, try --split pair.")
    elif metrics["test_documents"] < 10:
        said.append(f"The test pairs come from only {metrics['test_documents']} documents: do not trust the intervals.")
    for kind, differences in metrics["auc_minus_dcse"].items():
        winners = [
            f"{method} by {lead['value']:.3f}" for method, lead in (differences or {}).items() if lead["low"] > 0
        ]
        if winners:
            said.append(f"Against {_NEGATIVES[kind]}, dcse is beaten by {', '.join(winners)}.")
    if metrics["top_share"] > COLLAPSED_SHARE:
        said.append(
            f"Warning: {metrics['top_share']:.0%} of the dependence lies in one direction (top_share). The model has "
            "collapsed on one pattern, so its extractions say little. The default preset guards against that."
        )
    return said
