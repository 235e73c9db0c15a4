"""A worker's part of parsing: some documents of a chunk, to a partition of `parses/`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.chunks import chunk_file
from dcse_dist.corpus.document import Document, Rejected, Sentence
from dcse_dist.corpus.rejections import write_rejected
from dcse_dist.errors import DcseError
from dcse_dist.parsing import coreference
from dcse_dist.parsing.attempts import parse_counting_deaths
from dcse_dist.parsing.columns import parses_table, read_sentences
from dcse_dist.parsing.isolation import parse_documents
from dcse_dist.parsing.models import ParserOptions, model_identity
from dcse_dist.parsing.passages import SECTION_CHARACTERS
from dcse_dist.parsing.stored_trees import StoredTrees
from dcse_dist.runtime.store.partitions import Output, Receipt, Store
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.runtime.store.record import PARSER_MODEL
from dcse_dist.runtime.store.schemas import PARSES, SENTENCE

_SHORT_OF_MEMORY = "short of memory"


@dataclass(frozen=True)
class ParseTask:
    store: Store
    recipe: Recipe
    chunk: str
    rows: range  # of the chunk's partition of documents/
    characters: float
    stored: Sequence[StoredTrees] = ()

    @property
    def name(self) -> str:
        """It follows the recipe, so that outdated trees stay whole until their successors are."""
        return f"{self.chunk}-{self.rows.start:06}-{self.recipe.fingerprint[:12]}"

    @property
    def options(self) -> ParserOptions:
        return ParserOptions(**self.recipe.settings)

    def records(self) -> pa.Table:
        """Its documents, as the read stage left them."""
        listed = self.store.folder.read_table(f"documents/{self.chunk}.parquet", ["doc_id"])
        chunk = self.store.folder.read_table(chunk_file(self.chunk))
        ids = listed["doc_id"][self.rows.start : self.rows.stop]
        return chunk.take(pc.index_in(ids, chunk["doc_id"].combine_chunks()))

    def known_trees(self, records: pa.Table) -> list[tuple[pa.Table | None, bool]]:
        """For each record, the trees that it came with or that a run has stored, and whether their chains stay."""
        ids = records["doc_id"].filter(records["sentences"].is_null()).combine_chunks()
        stored: dict[str, tuple[pa.Table | None, bool]] = {}
        for source in self.stored:
            keeps_chains = source.resolver == coreference.REVISION or self.options.coreference == "neural"
            stored |= {doc_id: (trees, keeps_chains) for doc_id, trees in source.read(ids).items()}
        return [
            (_rows_of(given.values), has_coreference.as_py()) if given.is_valid else stored.get(doc_id, (None, False))
            for doc_id, given, has_coreference in zip(
                records["doc_id"].to_pylist(), records["sentences"], records["has_coreference"], strict=True
            )
        ]

    def parse(self, name: str, documents: Sequence[Document]) -> list[list[Sentence] | Rejected]:
        if all(document.sentences is not None for document in documents):
            return parse_documents(documents, self.options)
        model = self.recipe.models.get(PARSER_MODEL)
        if model and model_checksum(self.options) != model["checksum"]:
            raise DcseError("a worker that joined later has another parser model. Run `dcse fetch model` there.")
        return parse_counting_deaths(self.store.lease, name, documents, self.options)


def _rows_of(structs: pa.StructArray) -> pa.Table:
    """In pyarrow 20, `Table.from_struct_array` of a first slice gives the rows after it too."""
    return pa.table(structs.flatten(), [field.name for field in structs.type])


def model_checksum(options: ParserOptions) -> str:
    return model_identity(options)["checksum"]


def parse_partition(task: ParseTask) -> Receipt:
    """Long documents are left to `parsing.sections`. The receipt's note `long` has their rows."""
    name, store = f"parse/{task.name}", task.store
    receipt = store.ensure(name, task.recipe, partial(_make, task))
    if deserves_retry(store, receipt):
        receipt = store.make(
            name, task.recipe, partial(_make, replace(task, stored=[StoredTrees.of(store.folder, receipt)]))
        )
    return receipt


def deserves_retry(store: Store, receipt: Receipt) -> bool:
    """Memory is a matter of the machine, so a later run tries again the documents that lacked it."""
    return bool(receipt.notes.get(_SHORT_OF_MEMORY, store.lease.token) != store.lease.token)


def _make(task: ParseTask, output: Output) -> None:
    records = task.records()
    is_long = (pc.utf8_length(records["text"]).to_numpy() > SECTION_CHARACTERS) & ~records["is_pair"].to_numpy()
    output.notes["long"] = [task.rows[place] for place in is_long.nonzero()[0]]
    records = records.filter(~is_long)
    rows = records.select(["doc_id", "source", "name", "location", "text"]).to_pylist()
    documents = [
        document_of(row, trees, keeps_chains)
        for row, (trees, keeps_chains) in zip(rows, task.known_trees(records), strict=True)
    ]
    results = list(zip(rows, task.parse(task.name, documents), strict=True))
    parsed = [(row["doc_id"], result) for row, result in results if not isinstance(result, Rejected)]
    parses = parses_table(parsed)
    output.write_table(f"parses/{task.name}.parquet", parses, PARSES)
    output.counts["words"] = count_words(parses)
    rejected = [(row["source"], result) for row, result in results if isinstance(result, Rejected)]
    sum_up(task, output, [len(sentences) for _, sentences in parsed], rejected)


def document_of(record: dict[str, str], trees: pa.Table | None, keeps_chains: bool) -> Document:
    sentences = None if trees is None else read_sentences(trees.select(SENTENCE.names))
    return Document(
        record["name"], record["location"], record["text"], sentences=sentences, has_coreference=keeps_chains
    )


def count_words(parses: pa.Table) -> int:
    return pc.sum(pc.list_value_length(parses["words"])).as_py() or 0


def sum_up(task: ParseTask, output: Output, lengths: Sequence[int], rejected: Sequence[tuple[str, Rejected]]) -> None:
    """`lengths` has each parsed document's number of sentences."""
    write_rejected(output, "parse", task.name, rejected)
    output.counts.update(documents=len(lengths), sentences=sum(lengths))
    output.notes |= {"chunk": task.chunk, "longest": max(lengths, default=0), "squares": sum(n * n for n in lengths)}
    if any("memory" in found.reason.lower() for _, found in rejected):
        output.notes[_SHORT_OF_MEMORY] = task.store.lease.token
