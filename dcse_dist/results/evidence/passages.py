"""An example as it is shown: its sentences with the kept words marked, and its document's name."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter, or_
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from dcse_dist.mining.rules.containment import find
from dcse_dist.mining.shares import scan
from dcse_dist.results.evidence.examples import Example
from dcse_dist.runtime.executor.executor import IN_PROCESS, Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import from_hex, mix
from dcse_dist.runtime.store.record import load_record
from dcse_dist.runtime.store.schemas import SIDES
from dcse_dist.runtime.store.tables import partitions, rows_with
from dcse_dist.settings import Settings

EXAMPLES = pa.field("examples", pa.list_(pa.struct(dict.fromkeys(("document", "text", "marked", "note"), pa.string()))))
_ROOM, _WIDE_ROOM = 120, 500  # characters that stay on each side of a mark
_GAP = "…"

Place = tuple[str, int]  # a document and a sentence
Marking = tuple[str, int, tuple[int, ...]]  # those, and the words to mark


class Passage(NamedTuple):
    document: str
    parts: list[str]  # every second one is marked
    note: str
    context: list[str]  # as `parts`, with the sentences around them; empty if not asked for

    def cell(self) -> dict[str, str]:
        """As in the column `examples`."""
        marked = "".join(f"[{part}]" if place % 2 else part for place, part in enumerate(self.parts))
        return {"document": self.document, "text": "".join(self.parts), "marked": marked, "note": self.note}


def passages_of(
    folder: Folder, examples: Sequence[Sequence[Example]], executor: Executor = IN_PROCESS, in_context: int = 0
) -> list[list[Passage]]:
    """The first `in_context` lists get their `context` too."""
    wanted = [[_markings(example, rank < in_context) for example in some] for rank, some in enumerate(examples)]
    if not (markings := {marking for some in wanted for own in some for marking in own}):
        return [[] for _ in examples]
    table, read, marked = _reader(load_record(folder).settings.get("items", Settings.items))
    sentences = scan(
        partial(_marked, partial(read, folder), marked, markings), partitions(folder, table), or_, executor
    )
    documents = {document for document, _, _ in markings}
    names = scan(partial(_names, folder, documents), partitions(folder, "documents"), or_, executor)

    def joined(own: Iterable[Marking], room: int) -> list[str]:
        parts, last = [""], None
        for marking in (marking for marking in own if marking in sentences):
            runs_on = marking[1] - 1 == last and table != "documents"  # a log's rows do not
            parts[-1] += ("" if last is None else " " if runs_on else f" {_GAP} ") + sentences[marking][0]
            parts += sentences[marking][1:]
            last = marking[1]
        return _shortened(parts, room)

    def passage(example: Example, own: list[Marking]) -> Passage:
        told = [marking for marking in own if any(spot.sentence == marking[1] for spot in example.spots)]
        parts, context = joined(told, _ROOM), joined(own, _WIDE_ROOM) if own != told else []
        return Passage(names.get(example.doc_id, example.doc_id), parts, example.caveat, context * (context != parts))

    return [list(map(passage, some, own)) for some, own in zip(examples, wanted, strict=True)]


def _markings(example: Example, with_neighbours: bool) -> list[Marking]:
    reach = range(-with_neighbours, with_neighbours + 1)
    numbers = sorted({max(spot.sentence + step, 0) for spot in example.spots for step in reach})
    kept = (sorted(n for spot in example.spots if spot.sentence == number for n in spot.kept) for number in numbers)
    return [(example.doc_id, number, tuple(own)) for number, own in zip(numbers, kept, strict=True)]


def _marked(read: Callable, marked: Callable, wanted: set[Marking], files: Sequence[str]) -> dict[Marking, list[str]]:
    """Those that the files have. Every second part is marked, and the last is not."""
    sentences, found = read({marking[:2] for marking in wanted}, files), {}
    for marking in (marking for marking in wanted if marking[:2] in sentences):
        stretches = [("", False), *marked(sentences[marking[:2]], set(marking[2])), ("", False)]
        found[marking] = ["".join(text for text, _ in run) for _, run in groupby(stretches, itemgetter(1))]
    return found


def _reader(items: str) -> tuple[str, Callable[..., dict], Callable[..., Iterator[tuple[str, bool]]]]:
    """The table that has the items' words, and how they are read and marked."""
    from dcse_dist.corpus.logs.rows import BETWEEN_CELLS  # these are slow to load, and an export has no passages
    from dcse_dist.model.items import kind_of

    if (kind := kind_of(items)).is_log:
        return "documents", partial(_steps, BETWEEN_CELLS), partial(_marked_labels, BETWEEN_CELLS)
    return (
        ("parses", _sentences, _marked_words)
        if kind.is_text
        else ("pairs", _items, partial(_marked_labels, kind.separator))
    )


def _marked_words(sentence: dict[str, Any], kept: set[int]) -> Iterator[tuple[str, bool]]:
    """A word that the parser split, as it does "don't", is marked whole."""
    words, spaces = sentence["words"], sentence["spaces"]
    if not kept:
        yield "".join(word + " " * space for word, space in zip(words, spaces, strict=True)).rstrip(), False
        return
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


def _marked_labels(separator: str, item: dict[str, Any], kept: set[int]) -> Iterator[tuple[str, bool]]:
    labelled = (node for node in zip(item["labels"], item["indexes"], strict=True) if node[0])
    for place, (label, index) in enumerate(labelled):
        yield separator * bool(place), False
        yield label, index in kept


def _shortened(parts: list[str], room: int) -> list[str]:
    def cut(place: int, part: str) -> str:
        head, tail = part[: room * (place > 0)], part[len(part) - room * (place + 1 < len(parts)) :]
        if place % 2 or len(head) + len(tail) + room // 4 > len(part):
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
    cells = {(case, step): lines[case][step].split(separator) for case, step in places if lines.get(case, [])[step:]}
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
