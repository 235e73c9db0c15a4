"""An example as it is shown: its sentences with the kept words marked, and its document's name."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import or_
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dcse_dist.mining.rules.containment import find
from dcse_dist.mining.shares import scan
from dcse_dist.results.evidence.examples import Example, Spot
from dcse_dist.runtime.executor.executor import IN_PROCESS, Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import from_hex, mix
from dcse_dist.runtime.store.record import load_record
from dcse_dist.runtime.store.schemas import SIDES
from dcse_dist.runtime.store.tables import partitions, rows_with
from dcse_dist.settings import Settings

EXAMPLES = pa.field("examples", pa.list_(pa.struct(dict.fromkeys(("document", "text", "marked", "note"), pa.string()))))
_CONTEXT = 120  # characters that stay on each side of a mark
_GAP = "…"

Place = tuple[str, int]  # a document and a sentence
Stretches = list[tuple[str, bool]]


class Passage(NamedTuple):
    document: str
    parts: list[str]  # every second one is marked
    note: str

    def cell(self) -> dict[str, str]:
        """As in the column `examples`."""
        marked = "".join(f"[{part}]" if place % 2 else part for place, part in enumerate(self.parts))
        return {"document": self.document, "text": "".join(self.parts), "marked": marked, "note": self.note}


def passages_of(
    folder: Folder, examples: Sequence[Sequence[Example]], executor: Executor = IN_PROCESS
) -> list[list[Passage]]:
    places = {(example.doc_id, spot.sentence) for some in examples for example in some for spot in example.spots}
    if not places:
        return [[] for _ in examples]
    table, read, marked = _reader(load_record(folder).settings.get("items", Settings.items))
    sentences = scan(partial(read, folder, places), partitions(folder, table), or_, executor)
    documents = {document for document, _ in places}
    names = scan(partial(_names, folder, documents), partitions(folder, "documents"), or_, executor)

    def passage(example: Example) -> Passage:
        stretches: Stretches = [("", False)]
        last = None
        for number, own in groupby(sorted(example.spots, key=lambda spot: spot.sentence), lambda spot: spot.sentence):
            runs_on = number - 1 == last and table != "documents"  # a log's rows do not
            stretches.append(("" if last is None else " " if runs_on else f" {_GAP} ", False))
            stretches += marked(sentences[example.doc_id, number], list(own))
            last = number
        parts = ["".join(text for text, _ in run) for _, run in groupby(stretches, lambda stretch: stretch[1])]
        return Passage(names.get(example.doc_id, example.doc_id), _shortened(parts), example.caveat)

    return [list(map(passage, some)) for some in examples]


def _reader(items: str) -> tuple[str, Callable[..., dict], Callable[..., Iterator[tuple[str, bool]]]]:
    """The table that has the items' words, and how they are read and marked."""
    from dcse_dist.corpus.logs.rows import BETWEEN_CELLS  # these are slow to load, and an export has no passages
    from dcse_dist.model.items import kind_of, log

    if (kind := kind_of(items)) is log.KIND:
        return "documents", partial(_steps, BETWEEN_CELLS), partial(_marked_labels, BETWEEN_CELLS)
    return (
        ("parses", _sentences, _marked_words)
        if kind.is_text
        else ("pairs", _items, partial(_marked_labels, kind.separator))
    )


def _marked_words(sentence: dict[str, Any], spots: Sequence[Spot]) -> Iterator[tuple[str, bool]]:
    """A word that the parser split, as it does "don't", is marked whole."""
    words, spaces, kept = sentence["words"], sentence["spaces"], {index for spot in spots for index in spot.kept}
    joined = [
        not spaces[n] and words[n][-1:].isalnum() and words[n + 1].lstrip("'")[:1].isalpha()
        for n in range(len(words) - 1)
    ]
    for index in (*range(len(joined)), *reversed(range(len(joined)))):
        if joined[index] and kept & {index, index + 1}:
            kept |= {index, index + 1}
    for index, word in enumerate(words):
        yield word, index in kept
        if spaces[index] and index + 1 < len(words):
            yield " ", index in kept and index + 1 in kept


def _marked_labels(separator: str, item: dict[str, Any], spots: Sequence[Spot]) -> Iterator[tuple[str, bool]]:
    kept = {index for spot in spots for index in spot.kept}
    labelled = (node for node in zip(item["labels"], item["indexes"], strict=True) if node[0])
    for place, (label, index) in enumerate(labelled):
        yield separator * bool(place), False
        yield label, index in kept


def _shortened(parts: list[str]) -> list[str]:
    def cut(place: int, part: str) -> str:
        head, tail = part[: _CONTEXT * (place > 0)], part[len(part) - _CONTEXT * (place + 1 < len(parts)) :]
        if place % 2 or len(head) + len(tail) + _CONTEXT // 4 > len(part):
            return part
        return " ".join(filter(None, (head.rpartition(" ")[0], _GAP, tail.partition(" ")[2])))

    return [cut(place, part) for place, part in enumerate(parts)]


def _sentences(folder: Folder, places: Collection[Place], files: Sequence[str]) -> dict[Place, dict[str, Any]]:
    def ids(table: pa.Table) -> np.ndarray:
        return mix(from_hex(table["doc_id"]), table["sentence"].to_numpy())

    columns = {"doc_id": pa.string(), "sentence": pa.int32()}
    listed = pa.Table.from_pylist([dict(zip(columns, place, strict=True)) for place in places], pa.schema(columns))
    wanted, found = np.sort(ids(listed)), dict[Place, dict[str, Any]]()
    for name in files:
        if len(found) == len(places):
            break
        rows = np.flatnonzero(find(wanted, ids(folder.read_table(name, list(columns)))) >= 0)
        for row in folder.read_rows(name, rows, [*columns, "words", "spaces"]).to_pylist():
            found[row["doc_id"], row["sentence"]] = row
    return found


def _items(folder: Folder, places: Collection[Place], files: Sequence[str]) -> dict[Place, dict[str, Any]]:
    """Sets and trees have no parse, only their labels."""
    documents, fields = {document for document, _ in places}, ("sentence", "labels", "indexes")
    columns = ["doc_id", *(f"{side}_{field}" for side in SIDES for field in fields)]
    return {
        (row["doc_id"], row[f"{side}_sentence"]): {field: row[f"{side}_{field}"] for field in fields}
        for name in files
        for row in rows_with(folder, name, "doc_id", documents, columns).to_pylist()
        for side in SIDES
    }


def _steps(
    separator: str, folder: Folder, places: Collection[Place], files: Sequence[str]
) -> dict[Place, dict[str, Any]]:
    """A case of a log has a line a step."""
    rows = (rows_with(folder, name, "doc_id", {case for case, _ in places}, ["doc_id", "text"]) for name in files)
    lines = {row["doc_id"]: row["text"].split("\n") for some in rows for row in some.to_pylist()}
    cells = {(case, step): lines[case][step].split(separator) for case, step in places if case in lines}
    return {place: {"labels": own, "indexes": range(len(own))} for place, own in cells.items()}


def _names(folder: Folder, documents: Collection[str], files: Sequence[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for name in files:
        if len(names) == len(documents):
            break
        for row in rows_with(folder, name, "doc_id", documents, ["doc_id", "name", "metadata"]).to_pylist():
            names[row["doc_id"]] = document_name(row)
    return names


def document_name(document: dict[str, Any]) -> str:
    """With the title, where the metadata have one."""
    name, title = str(document["name"]), dict(document.get("metadata") or ()).get("title")
    return f"{title} ({name})" if title and title != name else name
