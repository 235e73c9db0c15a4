"""Parsing long documents: each is cut into sections, workers take these one by one, and they are joined again.

The sections lie in work/sections until the stage ends. A joined document is one partition with a file a section,
and its receipt has its id as the note `document`.
"""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.document import Rejected
from dcse_dist.parsing.columns import parses_table, with_column
from dcse_dist.parsing.coreference.cast import Cast, Character, characters_of
from dcse_dist.parsing.partitions import ParseTask, count_words, deserves_retry, document_of, sum_up
from dcse_dist.parsing.passages import section_bounds
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.store.folder import json_bytes
from dcse_dist.runtime.store.partitions import Output, Receipt
from dcse_dist.runtime.store.schemas import PARSES, SENTENCE

_SECTIONS = "work/sections"


class _Section(NamedTuple):
    task: ParseTask
    number: int

    @property
    def name(self) -> str:
        return f"{self.task.name}-{self.number:03}"

    def file(self, part: str) -> str:
        return f"{_SECTIONS}/{self.name}-{part}"


def parse_long_documents(executor: Executor, tasks: Sequence[ParseTask]) -> list[Receipt]:
    """A task has one document."""
    found = executor.gather("long documents", _find, tasks)
    missing = [task for task, receipt in zip(tasks, found, strict=True) if receipt is None]
    cuts = list(zip(missing, executor.map("cutting", _cut, missing), strict=True))
    sections = [[_Section(task, number) for number in range(cut.notes["sections"])] for task, cut in cuts]
    executor.map("sections", _parse, [section for own in sections for section in own])
    joined = iter(executor.map("joining", _join, sections))
    return [receipt or next(joined) for receipt in found]


def _find(task: ParseTask) -> Receipt | None:
    receipt = task.store.find(f"parse/{task.name}", task.recipe)
    return None if receipt and deserves_retry(task.store, receipt) else receipt


def _cut(task: ParseTask) -> Receipt:
    def make(output: Output) -> None:
        records = task.records()
        (record,) = records.select(["doc_id", "source", "name", "location", "text"]).to_pylist()
        ((trees, keeps_chains),) = task.known_trees(records)
        texts = [record["text"][start:end] for start, end in pairwise(section_bounds(record["text"]))]
        paragraph, parts = 0, None if trees is None else _cut_trees(trees, texts)
        for number, text in enumerate(texts):
            section = _Section(task, number)
            own = {"text": text, "is_parsed": bool(parts), "paragraph": 0 if parts else paragraph}
            own["is_resolved"] = bool(parts) and keeps_chains
            output.write(section.file("text.json"), json_bytes(record | own))
            if parts:
                output.write_table(section.file("given.parquet"), parts[number], SENTENCE)
            paragraph += text.count("\n\n")
        output.notes["sections"] = len(texts)

    return task.store.ensure(f"parse/{task.name}-cut", task.recipe, make)


def _cut_trees(trees: pa.Table, texts: Sequence[str]) -> list[pa.Table]:
    """Where the text is cut. Words and text are matched by counting all characters but white space."""
    ends = np.cumsum(pc.utf8_length(pc.replace_substring(pc.binary_join(trees["words"], ""), " ", "")).to_numpy())
    cuts = np.searchsorted(ends, np.cumsum([len("".join(text.split())) for text in texts[:-1]]), side="right")
    return [trees[start:end] for start, end in pairwise([0, *cuts, len(trees)])]


def _parse(section: _Section) -> Receipt:
    task, folder = section.task, section.task.store.folder

    def make(output: Output) -> None:
        record = folder.read_json(section.file("text.json"))
        trees = folder.read_table(section.file("given.parquet")) if record["is_parsed"] else None
        (result,) = task.parse(section.name, [document_of(record, trees, record["is_resolved"])])
        outline = {"doc_id": record["doc_id"], "source": record["source"], "rejected": None, "characters": None}
        if isinstance(result, Rejected):
            outline["rejected"] = asdict(result)
        else:
            for sentence in result:
                sentence.paragraph += record["paragraph"]
            output.write_table(section.file("trees.parquet"), parses_table([(record["doc_id"], result)]), PARSES)
            outline["characters"] = None if record["is_resolved"] else characters_of(result)
        output.write(section.file("outline.json"), json_bytes(outline))

    return task.store.ensure(f"parse/{section.name}", task.recipe, make)


def _join(sections: Sequence[_Section]) -> Receipt:
    """Numbers the sentences and the actors through the document. It is rejected if one of its sections is."""
    task, folder = sections[0].task, sections[0].task.store.folder

    def make(output: Output) -> None:
        outlines = [folder.read_json(section.file("outline.json")) for section in sections]
        if failed := [
            (outline["source"], Rejected(**outline["rejected"])) for outline in outlines if outline["rejected"]
        ]:
            return sum_up(task, output, [], failed[:1])
        output.notes["document"] = outlines[0]["doc_id"]
        cast, sentences = Cast(), 0
        for section, outline in zip(sections, outlines, strict=True):
            parses = folder.read_table(section.file("trees.parquet"))
            parses = with_column(parses, "sentence", sentences + np.arange(len(parses)))
            if outline["characters"] is not None:
                parses = _renumbered(parses, cast, [Character(*fields) for fields in outline["characters"]])
            output.write_table(f"parses/{section.name}.parquet", parses, PARSES)
            output.counts["words"] += count_words(parses)
            sentences += len(parses)
        return sum_up(task, output, [sentences], [])

    return task.store.make(f"parse/{task.name}", task.recipe, make)


def _renumbered(parses: pa.Table, cast: Cast, characters: Sequence[Character]) -> pa.Table:
    entities = parses["entities"].combine_chunks()
    chains = entities.values.to_numpy()
    numbers = np.array([*cast.numbers(characters, int(chains.max(initial=-1)) + 1), -1], np.int32)
    return with_column(parses, "entities", pa.ListArray.from_arrays(entities.offsets, numbers[chains]))
