"""Reading a finished run's results, and saying in words what they show."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.errors import InputError
from dcse_dist.mining.rules import EITHER_ORDER, HOLDS
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import RunRecord, load_record
from dcse_dist.runtime.store.schemas import RULES
from dcse_dist.runtime.store.tables import partitions, read_rules
from dcse_dist.settings import APPLY

COLLAPSED_SHARE, FEWEST_TEST_DOCUMENTS = 0.5, 10
_NEGATIVES = {"random": "random negatives", "same_document": "negatives from the same document"}


def finished_record(folder: Folder, stage: str) -> RunRecord:
    record = load_record(folder)
    if APPLY in record.stages:
        raise InputError(f"{folder.location} is the output of `dcse apply`. It has tables, and no model or rules.")
    if not record.is_finished(stage):
        raise InputError(f"{folder.location} has not finished its {stage} stage. `dcse run` goes on with it.")
    return record


def fold(rules: pa.Table, top: int) -> list[dict[str, Any]]:
    """The first rule of each of the first families, with the others as its `paraphrases`.

    Of a rule that goes either way and its reverse, the later is one of those too.
    """
    heads: dict[str, dict[str, Any]] = {}  # by family
    two_way: dict[tuple[str, str], dict[str, Any]] = {}
    shown: list[dict[str, Any]] = []
    for rule in rules.to_pylist():
        family = rule["family"] or rule["rule_id"]
        head = heads.get(family) or two_way.get((rule["y_event"], rule["x_event"]))
        if head:
            head["paraphrases"].append(rule)
        elif len(shown) < top:
            shown.append(head := rule | {"paraphrases": []})
            if rule["kind"] == EITHER_ORDER:
                two_way[rule["x_event"], rule["y_event"]] = head
        if head:
            heads[family] = head
    return shown


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else re.sub('(?<![aeiou])y$', 'ie', noun) + 's'}"


def documents_of(rule: Mapping[str, Any]) -> int:
    """Those that attest it. Stored runs may lack the first two counts."""
    return int(rule["n_happened"] or rule["support"] or rule["n_documents"])


def supported_rules(folder: Folder, min_documents: int, also: Sequence[str] = ()) -> Iterator[pa.Table]:
    """A table a partition. Above 1, a rule that DCSE extracted from a single document must be attested.

    Most rules have one document and are sorted last, so their text is never read. `also` has the verdicts on the
    background's rules that are wanted whatever their support.
    """
    for name in partitions(folder, "rules"):
        counts = folder.read_table(name, ["n_documents", "support", "strength", "background"], RULES)
        extracted, support = counts["n_documents"].to_numpy(), pc.coalesce(counts["support"], counts["n_documents"])
        sure = (extracted >= min(min_documents, 2)) | (counts["strength"].to_numpy() > 0)
        verdicts = counts["background"].fill_null("").to_numpy()
        rows = (sure | (verdicts == HOLDS)) & (support.to_numpy() >= min_documents)
        yield read_rules(folder, name, np.flatnonzero(rows | np.isin(verdicts, also)))


def verdicts(metrics: dict[str, Any], is_log: bool = False) -> list[str]:
    """What a reader must not miss in metrics.json. A log has few activities, so one direction may well lead."""
    said = []
    if not metrics["auc"]["random"]:
        said.append("Too few pairs were held out for an AUC. With few documents, try --split pair.")
    elif metrics["test_documents"] < FEWEST_TEST_DOCUMENTS:
        said.append(f"The test pairs come from only {metrics['test_documents']} documents: do not trust the intervals.")
    for kind, differences in metrics["auc_minus_dcse"].items():
        winners = [
            f"{method} by {lead['value']:.3f}" for method, lead in (differences or {}).items() if lead["low"] > 0
        ]
        if winners:
            said.append(f"Against {_NEGATIVES[kind]}, dcse is beaten by {', '.join(winners)}.")
    if metrics["top_share"] > COLLAPSED_SHARE and not is_log:
        said.append(
            f"Warning: {metrics['top_share']:.0%} of the dependence lies in one direction (top_share). The model has "
            "collapsed on one pattern, so its extractions say little. The default preset guards against that."
        )
    return said
