"""A worker's part of reading: one input file, or a bundle of small ones, cut into chunks of documents in work/read."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from dcse_dist.corpus.document import Document, Rejected, Skipped
from dcse_dist.corpus.files import shown_path
from dcse_dist.corpus.groups.duplicates import BANDS, band_keys
from dcse_dist.corpus.groups.names import NAMES, name_keys
from dcse_dist.corpus.inputs import Bundle, InputFile, size_and_stamp
from dcse_dist.corpus.read import ReadOptions, read_file
from dcse_dist.corpus.rejections import write_rejected
from dcse_dist.errors import InputError
from dcse_dist.runtime.store.ids import hash_texts, to_hex
from dcse_dist.runtime.store.locations import storage_errors
from dcse_dist.runtime.store.partitions import Output, Receipt, Store
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.runtime.store.schemas import DOCUMENTS, SENTENCE

# A chunk is what one task parses, and the most that a crash loses: under half a minute of spaCy.
# A file's first chunks are smaller, so that a small corpus keeps several workers busy too.
CHUNK_CHARACTERS, FIRST_CHUNK_CHARACTERS = 1_000_000, 20_000

CHUNK = pa.schema(
    [
        *(column for column in DOCUMENTS if column.name != "group_id"),
        ("has_coreference", pa.bool_()),
        ("sentences", pa.list_(pa.struct(SENTENCE))),
    ]
)
KEY_COLUMNS = ("text", *(f"band{band}" for band in range(BANDS)))
NAME_COLUMNS = tuple(f"name{rank}" for rank in range(NAMES))
KEYS = pa.schema(dict.fromkeys(KEY_COLUMNS, pa.uint64()) | dict.fromkeys(NAME_COLUMNS, pa.uint32()))


@dataclass(frozen=True)
class ScanTask:
    store: Store
    recipe: Recipe
    bundle: Bundle
    options: ReadOptions
    limit: int | None = None  # of documents


def chunk_file(name: str) -> str:
    return f"work/read/{name}.parquet"


def keys_file(key: str) -> str:
    return f"work/read/{key}-keys.parquet"


def scan(task: ScanTask) -> Receipt:
    """The receipt's note `chunks` has each chunk's name, documents, characters, and whether it needs a parser.

    `used` counts the records behind the documents, as rejected ones are counted, and `warning` is the first warning.
    """
    recipe = task.recipe.of([(file.checksum, file.path) for file in task.bundle.files], task.limit)
    return task.store.ensure(f"read/{task.bundle.key}", recipe, lambda output: _scan(task, output))


def _scan(task: ScanTask, output: Output) -> None:
    chunks = output.notes["chunks"] = []
    keys: list[np.ndarray] = [np.zeros((0, len(KEYS)), np.uint64)]
    documents: list[Document] = []
    rejected: list[tuple[str, Rejected]] = []
    first, characters = FIRST_CHUNK_CHARACTERS if len(task.bundle.files) == 1 else CHUNK_CHARACTERS, 0

    def flush() -> None:
        name, texts = f"{task.bundle.key}-{len(chunks):05}", [document.text for document in documents]
        output.write_table(chunk_file(name), _table(documents, ids := hash_texts(texts)), CHUNK)
        names = [name_keys("" if one.is_pair or one.sentences == [] else one.text) for one in documents]  # prose only
        keys.append(np.column_stack([ids, list(map(band_keys, texts)), names]))
        chunks.append([name, len(texts), characters, any(document.sentences is None for document in documents)])

    found = itertools.chain.from_iterable(_read(file, task.options, output, rejected) for file in task.bundle.files)
    for document in itertools.islice(found, task.limit):
        documents.append(document)
        characters += len(document.text)
        output.counts["records"] += 1
        output.notes["used"] = output.notes.get("used", 0) + document.n_records
        output.counts.update(+document.cleaned)
        if document.warning:
            output.notes.setdefault("warning", f"{document.source}: {document.warning}")
            output.counts["files that may hold several documents"] += 1
        if characters >= min(CHUNK_CHARACTERS, first * (len(chunks) + 1)):
            flush()
            documents, characters = [], 0
    if documents:
        flush()
    for file in task.bundle.files:
        _require_unchanged(file)
    output.write_table(keys_file(task.bundle.key), pa.table(list(np.concatenate(keys).T), KEYS.names), KEYS)
    write_rejected(output, "read", task.bundle.key, rejected)


def _read(
    file: InputFile, options: ReadOptions, output: Output, rejected: list[tuple[str, Rejected]]
) -> Iterator[Document]:
    output.counts["files"] += 1
    for item in read_file(file.path, options):
        if isinstance(item, Skipped):
            output.counts[f"left out: {item.reason}"] += 1
        elif isinstance(item, Rejected):
            rejected.append((shown_path(file.path), item))
        else:
            yield item


def _require_unchanged(file: InputFile) -> None:
    """Also tells a worker that cannot see the file from a file that is damaged, whose records would be rejected."""
    with storage_errors("read", file.path):
        stamp = size_and_stamp(file.path)[1]
    if stamp != file.stamp:
        raise InputError(f"{file.path} changed during the run. Run the command again once the file is complete.")


def _table(documents: Sequence[Document], ids: np.ndarray) -> pa.Table:
    names = [name for name in CHUNK.names if name != "doc_id"]
    columns = {name: [getattr(document, name) for document in documents] for name in names}
    columns["sentences"] = [None if found is None else list(map(vars, found)) for found in columns["sentences"]]
    return pa.table({"doc_id": to_hex(ids), **columns}, CHUNK)
