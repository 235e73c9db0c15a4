"""Files in a run folder, local or behind fsspec. A file appears whole or not at all."""

import io
import json
import os
import posixpath
import uuid
import weakref
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fsspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from fsspec.implementations.local import LocalFileSystem

from dcse_dist.errors import DcseError, InputError
from dcse_dist.runtime.store.atomic import write_whole
from dcse_dist.runtime.store.locations import open_location, storage_errors

TEMPORARY = "work/tmp"  # outside the table folders, where DuckDB and polars would read a stray file as data
ROW_GROUP = 8192
_READ_AHEAD = 2**20  # s3fs would fetch 50 MB for each row group that is asked for
_BUILTIN = "builtin:"


class DamagedError(DcseError):
    """A file of the run is missing or is not what was written."""


def checksum(data: bytes | pa.Buffer) -> str:
    """Against accidents, not attackers, and quick enough to check a whole run at every resume."""
    return f"{len(data)}-{zlib.crc32(data):08x}"


def is_inside(name: str) -> bool:
    """For a name that a stored file gives, which anyone may have written."""
    return not {"", ".", ".."} & set(name.split("/"))


@dataclass(frozen=True)
class Folder:
    """Names are relative to the folder, so that it can be moved. It holds no credentials: each process has its own."""

    location: str  # absolute, or a URL

    @classmethod
    def at(cls, location: str | os.PathLike[str]) -> "Folder":
        if os.fspath(location).startswith(_BUILTIN):
            return cls(_builtin(os.fspath(location).removeprefix(_BUILTIN)))
        filesystem, path = open_location(os.fspath(location))
        path = path.rstrip("/")
        return cls(path if isinstance(filesystem, LocalFileSystem) else filesystem.unstrip_protocol(path))

    @classmethod
    def in_memory(cls) -> "Folder":
        """An empty folder, whose files last as long as this object."""
        folder = cls(f"memory://{uuid.uuid4().hex}")
        weakref.finalize(folder, cls(folder.location).remove, "").atexit = False
        return folder

    @property
    def is_local(self) -> bool:
        return "://" not in self.location

    @property
    def filesystem(self) -> fsspec.AbstractFileSystem:
        return open_location(self.location)[0]

    def path(self, name: str) -> str:
        return posixpath.join(self.location, name)

    def holds(self, location: str) -> bool:
        """Whether that is this folder or lies in it, also by way of a symbolic link."""
        own, other = (path if "://" in path else os.path.realpath(path) for path in (self.location, location))
        return (other + "/").startswith(own + "/")

    def exists(self, name: str) -> bool:
        return self.kind(name) is not None

    def kind(self, name: str = "") -> str | None:
        """Either "file" or "directory". fsspec's own `exists` would take storage that is out of reach for empty."""
        path = self.path(name).rstrip("/")
        with storage_errors("read", path), suppress(FileNotFoundError, NotADirectoryError):
            return str(self.filesystem.info(path or "/")["type"])
        return None

    def names(self, name: str = "") -> list[str]:
        """What lies directly in a subfolder, sorted, each as a name within this folder."""
        paths: list[str] = []
        with storage_errors("list", self.path(name)), suppress(FileNotFoundError):
            # fsspec's local listing fails as a whole if a file goes away meanwhile.
            paths = os.listdir(self.path(name)) if self.is_local else self.filesystem.ls(self.path(name), detail=False)
        # The empty object that S3's consoles make for a new folder is listed as that folder's own content.
        own = self.filesystem._strip_protocol(self.path(name)).rstrip("/")
        inside = (path.rstrip("/") for path in paths if path.rstrip("/") != own)
        return sorted({posixpath.join(name, posixpath.basename(path)) for path in inside})

    def remove(self, name: str) -> None:
        with storage_errors("remove", self.path(name)), suppress(FileNotFoundError):
            self.filesystem.rm(self.path(name), recursive=True)

    def remove_file(self, name: str) -> None:
        with storage_errors("remove", self.path(name)), suppress(FileNotFoundError):
            self.filesystem.rm_file(self.path(name))

    def remove_if_empty(self, name: str) -> None:
        """An object store has no empty folders."""
        if self.is_local:
            with suppress(OSError):
                os.rmdir(self.path(name))

    def write(self, name: str, data: bytes | pa.Buffer) -> str:
        """Returns the checksum."""
        with storage_errors("write", self.path(name)):
            write_whole(self.path(name), data, self.path(TEMPORARY))
        return checksum(data)

    def write_fleeting(self, name: str, data: bytes) -> None:
        """For a file that is empty, or that nobody knows of yet. It needs no draft and no sync."""
        with storage_errors("write", self.path(name)):
            if self.is_local:
                os.makedirs(os.path.dirname(self.path(name)), exist_ok=True)
            self.filesystem.pipe_file(self.path(name), data)

    def read(self, name: str) -> bytes:
        """Only a missing file is damage here. Storage that fails or is busy says nothing about the file."""
        with storage_errors("read", self.path(name)):
            try:
                return bytes(self.filesystem.cat_file(self.path(name)))
            except FileNotFoundError:
                raise self.damaged(name, "it is missing") from None

    def read_json(self, name: str) -> Any:
        with self._reading(name):
            return json.loads(self.read(name))

    def read_arrays(self, name: str) -> dict[str, np.ndarray]:
        with self._reading(name), np.load(io.BytesIO(self.read(name))) as arrays:
            # NumPy before 2.2 stores this argument of `savez` as an array, and stored files may have it.
            return {key: arrays[key] for key in arrays if key != "allow_pickle"}

    def read_table(self, name: str, columns: Sequence[str] | None = None, schema: pa.Schema | None = None) -> pa.Table:
        """Columns of `schema` that the file lacks are null."""
        with self._parquet(name) as file:
            return _completed(file.read(columns, use_threads=False), columns, schema)

    def read_rows(
        self, name: str, rows: np.ndarray, columns: Sequence[str] | None = None, schema: pa.Schema | None = None
    ) -> pa.Table:
        """As `read_table`. Only the row groups that hold `rows` are read."""
        groups, place = np.unique(rows // ROW_GROUP, return_inverse=True)
        with self._parquet(name) as file:
            table = _completed(file.read_row_groups(groups.tolist(), columns, use_threads=False), columns, schema)
        return table if len(rows) == len(table) else table.take(place * ROW_GROUP + rows % ROW_GROUP)

    def read_group(self, name: str, group: int, schema: pa.Schema | None = None) -> pa.Table:
        with self._parquet(name) as file:
            return _completed(file.read_row_group(group, use_threads=False), None, schema)

    @contextmanager
    def _parquet(self, name: str) -> Iterator[pq.ParquetFile]:
        with self._reading(name), self.filesystem.open(self.path(name), block_size=_READ_AHEAD) as stream:
            yield pq.ParquetFile(stream, page_checksum_verification=True)

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        with storage_errors("read", self.path(name)):
            try:
                yield
            except FileNotFoundError:
                raise self.damaged(name, "it is missing") from None
            except (MemoryError, PermissionError, ConnectionError, TimeoutError):
                raise  # these say nothing about the file
            except (OSError, ValueError, EOFError, zipfile.BadZipFile, pa.ArrowException) as error:
                if getattr(error, "errno", None):  # from the storage, as S3's 503 is; a decoder's errors have none
                    raise
                raise self.damaged(name, error) from None

    def damaged(self, name: str, cause: object) -> DamagedError:
        return DamagedError(
            f"{self.path(name)} is damaged ({str(cause).strip()}). "
            "Run the same `dcse run` command again: it redoes what is damaged and keeps the rest."
        )


def _builtin(name: str) -> str:
    models = {path.parent.name: path.parent for path in (Path(__file__).parents[2] / "builtin").glob("*/run.json")}
    if name not in models:
        raise InputError(
            f"no built-in model is named {name!r}. There is {', '.join(_BUILTIN + one for one in models)}."
        )
    return str(models[name])


def _completed(table: pa.Table, columns: Sequence[str] | None, schema: pa.Schema | None) -> pa.Table:
    if schema is None:
        return table
    for name in columns or schema.names:
        if name not in table.column_names:
            table = table.append_column(schema.field(name), pa.nulls(len(table), schema.field(name).type))
    return table.select(columns or schema.names)


def parquet_bytes(table: pa.Table, schema: pa.Schema) -> pa.Buffer:
    table = table.select(schema.names).cast(schema)
    return grouped_parquet_bytes([table.slice(row, ROW_GROUP) for row in range(0, len(table) or 1, ROW_GROUP)])


def grouped_parquet_bytes(groups: Sequence[pa.Table]) -> pa.Buffer:
    """One row group a table, also for an empty one."""
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(sink, groups[0].schema, compression="zstd", write_page_checksum=True) as writer:
        for group in groups:
            writer.write_table(group, row_group_size=max(len(group), 1))
    return sink.getvalue()


def json_bytes(content: Any) -> bytes:
    return (json.dumps(content, indent=2, allow_nan=False) + "\n").encode()


def array_bytes(array: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def arrays_bytes(arrays: Mapping[str, np.ndarray]) -> bytes:
    """A zip of .npy files. Its checksums are verified at every read."""
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()
