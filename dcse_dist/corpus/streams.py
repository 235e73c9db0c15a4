"""From a path to decompressed, decoded text that arrives in chunks."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Any

import pyarrow as pa
from backports import zstd

from dcse_dist.corpus.encodings import WIDE, decoder, encoding_of, likeliest
from dcse_dist.corpus.files import is_web, open_input
from dcse_dist.corpus.limits import MAX_RECORD, MAX_UNPACKED, UnreadableFile, too_long
from dcse_dist.runtime.store.locations import open_location, storage_errors

_CHUNK = 1 << 16
_LONG_WINDOW = {zstd.DecompressionParameter.window_log_max.value: 31}  # `zstd --long=31`, as in Reddit's dumps
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd|[P-_]\x2a\x4d\x18": lambda file: zstd.open(file, options=_LONG_WINDOW),
}
_BAD_DATA = (zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile, tarfile.TarError, pa.ArrowException)
_DECLARED = re.compile(rb"""<(?:\?xml[^<>]{0,99}encoding|meta[^<>]{0,99}charset)=["']?([\w-]+)""", re.IGNORECASE)


class Source:
    """An open file. Its start can be looked at freely; `blocks` or `chunks` reads it, once, from the beginning."""

    def __init__(self, path: str, file: IO[bytes], is_member: bool = False) -> None:
        self.path = path
        self.is_member = is_member  # of an archive
        self._stream = decompressed(file)
        self._is_packed = is_member or self._stream is not file
        self._damage: UnreadableFile | None = None
        self.head_bytes = self._next_block()
        self._wide = likeliest(self.head_bytes, WIDE) if b"\0" in self.head_bytes[:200] else None
        head = decoder(self._wide or "utf-8").decode(self.head_bytes)  # enough to tell the format
        self.head = head.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @property
    def is_short(self) -> bool:
        """Whether `head` is all there is."""
        return len(self.head_bytes) < _CHUNK

    def blocks(self) -> Iterator[bytes]:
        yield self.head_bytes
        yield from iter(self._next_block, b"")
        self.raise_if_damaged()

    def chunks(self) -> Iterator[str]:
        """The text, with "\\n" for every kind of line end. The first block that is not ASCII tells the encoding."""
        codec = decoder(self._wide) if self._wide else None
        lines = io.IncrementalNewlineDecoder(None, translate=True)
        for number, block in enumerate(self.blocks()):
            if not codec and not block.isascii():
                declared = _DECLARED.search(self.head_bytes, 0, 2000)
                codec = decoder(encoding_of(block, declared[1].decode() if declared else None))
            text = lines.decode(codec.decode(block) if codec else block.decode())
            yield text if number else text.lstrip("\ufeff")
        yield lines.decode(codec.decode(b"", final=True) if codec else "", final=True)

    def text(self, fix: str) -> str:
        """All of it, within the limit of one record."""
        chunks, size = [], 0
        for chunk in self.chunks():
            chunks.append(chunk)
            if (size := size + len(chunk)) > MAX_RECORD:
                raise UnreadableFile(f"{too_long(MAX_RECORD)}; {fix}")
        return "".join(chunks)

    @contextmanager
    def on_disk(self) -> Iterator[str]:
        """The path of the file, unpacked, on this machine."""
        if not self._is_packed and "://" not in self.path:
            yield open_location(self.path)[1]
            return
        with NamedTemporaryFile() as copy:
            for block in self.blocks():
                if self._is_packed and copy.tell() + len(block) > MAX_UNPACKED:
                    raise UnreadableFile(f"unpacked, it is over the limit of {MAX_UNPACKED:,} bytes; unpack it first")
                copy.write(block)
            copy.flush()
            yield copy.name

    @contextmanager
    def seekable(self) -> Iterator[tuple[IO[bytes], str]]:
        """The file, unpacked, and a path or URL under which another process finds it."""
        if self._is_packed:
            with self.on_disk() as path, open(path, "rb") as file:
                yield file, path
        else:
            yield self._stream, self.path

    def raise_if_damaged(self) -> None:
        if self._damage:
            raise self._damage

    def _next_block(self) -> bytes:
        """What comes before any damage is handed on first."""
        block = b""
        try:
            with damage_to("compressed file"):
                while not self._damage and len(block) < _CHUNK and (more := self._stream.read1(_CHUNK)):
                    block += more
        except UnreadableFile as damage:
            self._damage = damage
        return block


class _StorageReader(io.RawIOBase):
    """A file whose storage fails with a DcseError, which no reader takes for damage."""

    def __init__(self, path: str, file: IO[bytes]) -> None:
        self._path, self._file = path, file

    def readinto(self, buffer: Any) -> int:
        with storage_errors("read", self._path):
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


@contextmanager
def open_file(path: str) -> Iterator[IO[bytes]]:
    """A web server need not serve parts of a file, so its file is copied to this machine."""
    with open_input(path) as file:
        if not is_web(path):
            yield io.BufferedReader(_StorageReader(path, file))
            return
        with TemporaryFile() as copy:
            with storage_errors("download", path):
                shutil.copyfileobj(file, copy)
            copy.seek(0)
            yield copy


def decompressed(file: Any) -> Any:
    """`file` can peek. The result is `file` itself if that is not compressed."""
    with damage_to("compressed file"):
        magic = file.peek(6)
    return next((opener(file) for start, opener in _DECOMPRESSORS.items() if re.match(start, magic)), file)


@contextmanager
def damage_to(thing: str) -> Iterator[None]:
    """Turn a library's complaint about the data into an UnreadableFile."""
    try:
        yield
    except EOFError:
        raise UnreadableFile(f"the {thing} is truncated") from None
    except (*_BAD_DATA, UnicodeError, NotImplementedError, OSError) as error:
        # bz2 and Arrow report bad data as an OSError without a number. A full disk is not the file's fault.
        if getattr(error, "errno", None) or isinstance(error, MemoryError):
            raise
        raise UnreadableFile(f"the {thing} is truncated or damaged ({str(error).strip()})") from error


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
