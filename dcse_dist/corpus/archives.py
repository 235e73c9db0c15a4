"""The files inside a zip or tar archive, in one pass and without unpacking them to disk."""

import posixpath
import re
import tarfile
import zipfile
from collections.abc import Iterator
from typing import IO

from dcse_dist.corpus.document import WHOLE_FILE, Skipped, Unreadable
from dcse_dist.corpus.encodings import likeliest
from dcse_dist.corpus.files import is_hidden
from dcse_dist.corpus.limits import MAX_RECORD, UnreadableFile
from dcse_dist.corpus.streams import damage_to, decompressed

Member = tuple[str, IO[bytes] | Unreadable | Skipped]
_SUFFIX = re.compile(r"\.(zip|tar(\.(gz|bz2|xz|zstd?))?|tgz|tbz2?|txz|tzst)$", re.IGNORECASE)
_NAME_IS_UTF8 = 0x800


def is_archive(path: str) -> bool:
    return _SUFFIX.search(path) is not None


def read_members(path: str, file: IO[bytes]) -> Iterator[Member]:
    """Each file's name, and its content or why there is none. Hidden files are passed over, as in a folder."""
    with damage_to("archive"):
        for stored, content in _zip(file) if path.lower().endswith(".zip") else _tar(decompressed(file)):
            name = posixpath.normpath("/" + stored.replace("\\", "/")).lstrip("/")
            if not is_hidden(name, ""):
                yield name, content


def _zip(file: IO[bytes]) -> Iterator[Member]:
    with zipfile.ZipFile(file) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            try:
                # Beyond deflate's best, this is bzip2 or LZMA, which zipfile unpacks without a bound.
                if member.file_size > max(MAX_RECORD, 1100 * member.compress_size):
                    raise RuntimeError("it is packed beyond the limit of 1,100 to 1")
                if member.header_offset < 0:
                    raise zipfile.BadZipFile("its place in the archive is damaged")
                if not member.is_dir():
                    yield _name(member), archive.open(member)
            except (RuntimeError, zipfile.BadZipFile) as error:  # also a password, or an unknown method
                yield _name(member), Unreadable(WHOLE_FILE, f"cannot be unpacked: {error}")


def _name(member: zipfile.ZipInfo) -> str:
    """zipfile reads an unmarked name as DOS text, but macOS writes UTF-8 there, and Japanese Windows Shift-JIS."""
    if member.flag_bits & _NAME_IS_UTF8 or member.filename.isascii() or member.filename != member.orig_filename:
        return member.filename
    stored = member.filename.encode("cp437")
    return stored.decode(likeliest(stored, ["utf-8", "cp437", "cp932"]) or "cp437", "replace")


def _tar(stream: IO[bytes]) -> Iterator[Member]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            if not member.isdir():
                yield member.name, (member.isfile() and archive.extractfile(member)) or Skipped("link in an archive")
        # tarfile takes a cut or broken header for the end, which in truth has a second block of zeros.
        if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise UnreadableFile("the archive is truncated or damaged")
    stream.read(1 << 20)  # a compressed stream's checksum stands after the padding
