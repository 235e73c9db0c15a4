"""A run's events under the names by which answers count them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.phrases import phrase
from dcse_dist.mining.merging import MERGES_FILE, Merges
from dcse_dist.mining.rules import WORDS
from dcse_dist.mining.rules.event_types import bare_labels
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.runtime.store.schemas import MERGES
from dcse_dist.runtime.store.tables import event_labels

HEAD = ["verb", "slot", "negated"]
TREE = [*HEAD, "parents", "words", "labels", "attached"]


def merges_of(folder: Folder) -> Merges:
    """Those of `--merge`."""
    if not folder.exists(MERGES_FILE):
        return Merges(MERGES.empty_table(), WORDS)
    from dcse_dist.model.items import kind_of  # slow to load

    return Merges.read(folder, kind_of(load_record(folder).settings["items"]).separator)


def labelled_events(folder: Folder, name: str, columns: Sequence[str], rows: np.ndarray | None = None) -> pa.Table:
    """A file of events/ or some `rows` of it, as `--merge` left them, with three more columns.

    `row` is the place in the file, `label` that of event_types/, and `core` is as in `cores`.
    """
    label = event_labels(folder, name)
    rows = np.arange(len(label)) if rows is None else rows
    events = merges_of(folder).applied(folder.read_rows(name, rows, list(dict.fromkeys([*columns, *TREE]))))
    label, core = label.take(rows), cores(events)
    if pc.any(pc.equal(core, "")).as_py():
        core = pc.if_else(pc.equal(core, ""), bare_labels(events), core)
    added = {"row": rows, "label": label, "core": core}
    return pa.table({name: events[name] for name in events.column_names} | added).filter(label.is_valid())


def cores(trees: pa.Table) -> pa.ChunkedArray:
    """The label of each verb alone: "X sustain" of "X sustain injury". That of a set, or of a log's event, is empty."""
    return pc.list_flatten(trees["labels"]).filter(pc.less(pc.list_flatten(trees["parents"]), 0))


def kept_nodes(event: Mapping[str, Any], label: str) -> list[int]:
    """The nodes of an event's tree that the label has."""
    words, parents, labels = set(label.split()) - {"X"}, event["parents"], event["labels"]

    def is_kept(node: int) -> bool:
        while parents[node] >= 0:
            if words.isdisjoint(labels[node].split()) if event["verb"] else labels[node] not in label:
                return False
            node = parents[node]
        return True

    return list(filter(is_kept, range(len(parents))))


def cut_down(event: Mapping[str, Any], label: str) -> dict[str, Any]:
    """The event with the nodes of that label alone."""
    kept = kept_nodes(event, label)
    nodes = {name: [event[name][node] for node in kept] for name in ("parents", "words", "labels", "attached")}
    parents = [kept.index(parent) if parent >= 0 else -1 for parent in nodes["parents"]]
    return {**event, **nodes, "parents": parents, "event": label}


def phrase_of(event: Mapping[str, Any], label: str) -> str:
    """The label in plain English, from the tree of an event that has it."""
    tree = cut_down(event, label)
    return label if not tree["verb"] else phrase(tree["verb"], tree["slot"], tree["labels"], tree["parents"])
