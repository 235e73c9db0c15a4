"""From a path to decompressed, decoded text that arrives in chunks."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import subprocess
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from tempfile import NamedTemporaryFile
from typing import IO, Any

import pyarrow as pa

from dcse_dist.corpus.limits import MAX_LOADED, MAX_UNPACKED
from dcse_dist.errors import InputError
from dcse_dist.runtime.store.locations import open_location

_CHUNK = 1 << 16
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\x00": lzma.open,
}
_BAD_DATA = (zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, pa.ArrowException)
_BYTE_ORDER_MARKS = {  # UTF-32 comes first because its mark begins with that of UTF-16
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class DamagedFile(Exception):
    """The rest of the file cannot be read. What came before stands."""


class Source:
    """An open file. Its start can be looked at freely; `chunks` reads it, once, from the beginning."""

    def __init__(self, path: str, file: IO[bytes], is_member: bool = False) -> None:
        self.path = path
        self.is_member = is_member  # of an archive
        self._stream = decompressed(path, file)
        self._is_packed = is_member or self._stream is not file
        self._damage: DamagedFile | None = None
        self.head_bytes = b""
        while len(self.head_bytes) < _CHUNK and (block := self._next_block()):
            self.head_bytes += block
        self.head = self._decoder().decode(self.head_bytes).lstrip("\ufeff")

    @property
    def is_short(self) -> bool:
        """Whether `head` is all there is."""
        return len(self.head_bytes) < _CHUNK

    def blocks(self) -> Iterator[bytes]:
        yield self.head_bytes
        yield from iter(self._next_block, b"")
        self.raise_if_damaged()

    def chunks(self) -> Iterator[str]:
        """The text, with "\\n" for every kind of line end."""
        decoder = self._decoder()
        for number, block in enumerate(self.blocks()):
            text = decoder.decode(block)
            yield text if number else text.lstrip("\ufeff")
        yield decoder.decode(b"", final=True)

    @contextmanager
    def on_disk(self) -> Iterator[str]:
        """The path of the file, unpacked, on this machine."""
        if not self._is_packed and "://" not in self.path:
            yield open_location(self.path)[1]
            return
        with NamedTemporaryFile() as copy:
            for block in self.blocks():
                if self._is_packed and copy.tell() + len(block) > MAX_UNPACKED:
                    raise DamagedFile(f"unpacked, it is over the limit of {MAX_UNPACKED:,} bytes; unpack it first")
                copy.write(block)
            copy.flush()
            yield copy.name

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        if self._is_packed:
            with self.on_disk() as path, open(path, "rb") as file:
                yield file
        else:
            yield self._stream

    def raise_if_damaged(self) -> None:
        if self._damage:
            raise self._damage

    def _next_block(self) -> bytes:
        try:
            with damage_to("compressed file"):
                return b"" if self._damage else self._stream.read1(_CHUNK)
        except DamagedFile as damage:
            self._damage = damage
            return b""

    def _decoder(self) -> io.IncrementalNewlineDecoder:
        encoding = _encoding(self.head_bytes)
        errors = "dcse-windows-1252" if encoding == "utf-8" else "replace"
        return io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), translate=True)


@contextmanager
def open_file(path: str) -> Iterator[IO[bytes]]:
    system, inner = open_location(path)
    try:
        file = system.open(inner, "rb")
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{path}: cannot be opened: {error.strerror or type(error).__name__}") from error
    with file:
        yield io.BufferedReader(file)


def decompressed(path: str, file: Any) -> Any:
    """`file` can peek. The result is `file` itself if that is not compressed."""
    if path.lower().endswith((".zst", ".zstd", ".tzst")):
        return pa.CompressedInputStream(file, "zstd")
    with damage_to("compressed file"):
        magic = file.peek(6)
    return next((opener(file) for key, opener in _DECOMPRESSORS.items() if magic.startswith(key)), file)


@contextmanager
def damage_to(thing: str) -> Iterator[None]:
    """Turn a library's complaint about the data into a DamagedFile."""
    try:
        yield
    except EOFError:
        raise DamagedFile(f"the {thing} is truncated") from None
    except (*_BAD_DATA, UnicodeError, NotImplementedError, OSError) as error:
        # bz2 and Arrow report bad data as a bare OSError. A failing disk or network is not the file's fault.
        is_outage = isinstance(error, OSError) and (error.errno or type(error) not in (OSError, gzip.BadGzipFile))
        if is_outage or isinstance(error, MemoryError):
            raise
        raise DamagedFile(f"the {thing} is truncated or damaged ({str(error).strip()})") from error


def require_room(load: str, path: str, fix: str) -> None:
    """Try the code `load` on `path` in a process with little memory: a few kilobytes can unpack to any size."""
    cap = f"import resource as r, sys; r.setrlimit(r.RLIMIT_DATA, [{MAX_LOADED}] * 2); path = sys.argv[1]"
    lean = os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
    trial = subprocess.run([sys.executable, "-Pc", cap + load, path], capture_output=True, env=lean)
    if trial.returncode < 0 or b"MemoryError" in trial.stderr or b"PanicException" in trial.stderr:
        raise DamagedFile(f"it cannot be loaded within the limit of {MAX_LOADED:,} bytes of memory; {fix}")


def split_lines(chunks: Iterable[str], limit: int) -> Iterator[str | None]:
    """Lines without their ends. None stands for a line over `limit` characters, which is never held whole."""
    pieces: list[str] = []
    size = 0
    for chunk in chunks:
        *finished, rest = chunk.split("\n")
        if finished:
            line = "".join([*pieces, finished[0]]) if size + len(finished[0]) <= limit else None
            pieces, size = [], 0
            yield line
            yield from finished[1:]
        size += len(rest)
        if size <= limit:
            pieces.append(rest)
    if size:
        line, pieces = "".join(pieces) if size <= limit else None, []
        yield line


def _encoding(head: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    # English in UTF-16 has a zero in every other byte, and hardly any in the rest.
    even, odd, units = head[0::2].count(0), head[1::2].count(0), len(head) // 2
    if max(even, odd) > 0.7 * units and min(even, odd) < 0.05 * units:
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Deciding byte by byte serves Windows files, stray bytes and files joined from both kinds alike."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "ignore"), error.end


codecs.register_error("dcse-windows-1252", _as_windows_1252)
