"""The rule of every export: what fewer than three groups have does not leave.

It covers words, events, rules and links. The figures of those that may leave go with them as they are.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.rules import MIN_DOCUMENTS
from dcse_dist.mining.rules.event_types import bare_labels
from dcse_dist.mining.scripts.links import Links
from dcse_dist.mining.votes import cells_of
from dcse_dist.results.evidence.scripts import timelines_in
from dcse_dist.results.selection import Selection
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.runtime.store.schemas import SCRIPT_EDGES, SCRIPT_EVENTS, SIDES, SUBTREES
from dcse_dist.runtime.store.tables import event_labels, partitions, read_table

FEWEST_GROUPS = MIN_DOCUMENTS
_Use = tuple[pa.ChunkedArray, pa.ChunkedArray]  # texts, and the group of each


class Sharing:
    """What may leave a folder.

    A run of a few long documents counts their parts as its evidence. Here the documents' own groups are counted.
    """

    def __init__(self, folder: Folder) -> None:
        record = load_record(folder)
        self._folder, self._has_corpus = folder, not record.is_export or bool(partitions(folder, "pairs"))
        self._in_parts = "pair" in record.stages and "parts of long documents" in record.stages["pair"].counts
        self._documents = read_table(folder, "documents", ["doc_id", "group_id"]) if self._in_parts else None

    def rules(self, rules: pa.Table) -> pa.Table:
        """Of rules that have a support of `FEWEST_GROUPS` or more."""
        if not self._in_parts:
            return rules
        tables = (rows for table in ("matches", "extractions") for rows in self.tables(table, ["rule_id"]))
        rare = self._rare(rules["rule_id"].to_pylist(), ((rows["rule_id"], rows["group_id"]) for rows in tables))
        rules = rules.filter(~pc.field("rule_id").isin(pa.array(rare, pa.string())))
        family = pc.if_else(pc.is_in(rules["family"], pa.array(rare, pa.string())), rules["rule_id"], rules["family"])
        return _with(rules, "family", family)

    def subtrees(self, subtrees: pa.Table) -> pa.Table:
        """Three groups may have an event and only one its commonest spelling. Such a word gives way to its lemma."""
        rows = subtrees.to_pylist()
        rare = self._rare({word for row in rows for word in row["words"] if word}, self._words())
        for row in rows:
            for node, word in enumerate(row["words"]):
                if word in rare:
                    row["words"][node] = row["verb"] if row["parents"][node] < 0 else row["labels"][node]
        return pa.Table.from_pylist(rows, SUBTREES)

    def links(self, links: Links) -> Links:
        """The events that may leave, numbered anew, and the links among them that may."""
        events = links.events.to_pylist()
        labels = self._rare({label for event in events for label in event["labels"]}, self._labels())
        forms = self._rare({event["form"] for event in events if event["form"]}, self._words())
        for event in events:
            event["labels"] = [label for label in event["labels"] if label not in labels]
            event["form"] = event["verb"] if event["form"] in forms else event["form"]
        stays = np.array([one["support"] >= FEWEST_GROUPS and one["event"] not in labels for one in events], bool)
        first, second, support = (links.table[name].to_numpy() for name in ("first", "second", "support"))
        shared = stays[first] & stays[second] & (support >= FEWEST_GROUPS)
        if self._in_parts:
            shared &= np.isin(cells_of(first, second), self._shared_cells(links))
        numbers = (np.cumsum(stays) - 1).astype(np.int32)
        table = _with(_with(links.table, "first", [numbers[first]]), "second", [numbers[second]])
        kept = Links(pa.Table.from_pylist(events, SCRIPT_EVENTS).filter(stays), table.filter(shared))
        linked, forks = _linked(kept), links.forks.to_pylist()
        rests = [all({fork["after"], fork[end]} in linked for end in ("first", "second")) for fork in forks]
        return replace(kept, forks=links.forks.filter(np.array(rests, bool)))

    def merges(self, merges: pa.Table) -> pa.Table:
        """The analyst's rows, unless they name a rare label."""
        rare = self._rare({*merges["event"].to_pylist(), *filter(None, merges["as"].to_pylist())}, self._labels())
        return merges.filter(np.array([rare.isdisjoint([row["event"], row["as"]]) for row in merges.to_pylist()], bool))

    def scripts(self, links: Links) -> dict[str, pa.Table]:
        """`scripts/` and `script_edges/`: those that rest on these links alone."""
        steps, linked = read_table(self._folder, "scripts"), _linked(links)
        edges = [self._folder.read_table(name) for name in partitions(self._folder, "script_edges")]
        tables = {"scripts": steps, "script_edges": pa.concat_tables([SCRIPT_EDGES.empty_table(), *edges])}
        lacking = [
            row["script_id"]
            for table, ends in zip(tables.values(), (("event", "linked_to"), ("x_event", "y_event")), strict=True)
            for row in table.to_pylist()
            if {row[end] for end in ends} not in linked
        ]
        return {
            name: table.filter(~pc.field("script_id").isin(pa.array(lacking, pa.int32())))
            for name, table in tables.items()
        }

    def tables(self, table: str, columns: Sequence[str]) -> Iterator[pa.Table]:
        """One for each file, with the `group_id` that counts here."""
        for name in partitions(self._folder, table):
            rows = self._folder.read_table(name, list(dict.fromkeys([*columns, "doc_id", "group_id"])))
            if self._documents is not None:
                places = pc.index_in(rows["doc_id"], self._documents["doc_id"].combine_chunks())
                rows = _with(rows, "group_id", self._documents["group_id"].take(places))
            yield rows

    def _rare(self, texts: Collection[str], uses: Iterable[_Use]) -> set[str]:
        """Those of the texts that too few groups use. An export has no corpus to count in, and its texts have left."""
        groups: dict[str, set[str]] = {text: set() for text in texts if self._has_corpus}
        for used, by in uses:
            if not groups:
                break
            rows = pa.table({"text": used, "group": by}).filter(pc.is_in(used, pa.array(groups, pa.string())))
            for row in rows.group_by("text").aggregate([("group", "distinct")]).to_pylist():
                groups[row["text"]].update(row["group_distinct"])
                if len(groups[row["text"]]) >= FEWEST_GROUPS:
                    del groups[row["text"]]
        return set(groups)

    def _words(self) -> Iterator[_Use]:
        for pairs in self.tables("pairs", [f"{side}_words" for side in SIDES]):
            for words in (pairs[f"{side}_words"] for side in SIDES):
                yield pc.list_flatten(words), pairs["group_id"].take(pc.list_parent_indices(words))

    def _labels(self) -> Iterator[_Use]:
        for events, labels in self._events(["event_id", "parents", "labels", "attached"]):
            yield labels, events["group_id"]
            yield bare_labels(events), events["group_id"]

    def _shared_cells(self, links: Links) -> np.ndarray:
        parts = []
        for timelines, rows in zip(
            timelines_in(self._folder, links, Selection()), self.tables("events", []), strict=True
        ):
            places, x, y = timelines.links
            parts.append(pa.table({"cell": cells_of(x, y), "group": rows["group_id"].take(timelines.near[0][places])}))
        cells = pa.concat_tables(parts).group_by("cell").aggregate([("group", "count_distinct")])
        return np.asarray(cells.filter(pc.field("group_count_distinct") >= FEWEST_GROUPS)["cell"])

    def _events(self, columns: Sequence[str]) -> Iterator[tuple[pa.Table, pa.ChunkedArray]]:
        labels = (event_labels(self._folder, name) for name in partitions(self._folder, "events"))
        return zip(self.tables("events", columns), labels, strict=True)


def _linked(links: Links) -> set[frozenset[str]]:
    ends = (links.events["event"].take(links.table[end]).to_pylist() for end in ("first", "second"))
    return set(map(frozenset, zip(*ends, strict=True)))


def _with(table: pa.Table, name: str, values: object) -> pa.Table:
    return table.set_column(table.schema.get_field_index(name), name, values)
