"""The input files, known by their content, so that a change is noticed and a move is not one."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from dcse_dist.corpus.files import find_files, is_web, open_input
from dcse_dist.errors import InputError
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.locations import open_location, storage_errors

SMALL_FILE_BYTES, BUNDLE_BYTES = 100_000, 400_000  # the second is a bundle's mean size
_BYTES_TO_OPEN = 500  # the cost of a file, whatever it holds


@dataclass(frozen=True)
class InputFile:
    path: str
    size: int
    stamp: str  # changes whenever the file does; while it stays, the file is not hashed again
    checksum: str


@dataclass(frozen=True)
class Bundle:
    """The files that one task reads."""

    key: str  # what its partitions are named after
    files: tuple[InputFile, ...]


def identify_inputs(inputs: Sequence[str], known: Sequence[Mapping[str, Any]], run: Folder) -> list[InputFile]:
    paths = [path for path in find_files(inputs) if not path.startswith(run.location + "/")]
    if not paths:
        raise InputError(f"the inputs lie inside the run folder {run.location}: give another folder with -o")
    checksums = {(file["path"], file["stamp"]): file["checksum"] for file in known}
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(partial(identify, checksums=checksums), paths))


def identify(path: str, checksums: Mapping[tuple[str, str], str]) -> InputFile:
    """`checksums` has those that are known, by path and stamp."""
    try:
        size, stamp = size_and_stamp(path)
    except Exception as error:  # each storage back end has exception types of its own
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error.__cause__ or error}") from None
    if stamp and (checksum := checksums.get((path, stamp))):
        return InputFile(path, size, stamp, checksum)
    size, digest = 0, hashlib.sha256()
    with open_input(path) as file, storage_errors("read", path):
        while block := file.read(1 << 22):
            digest.update(block)
            size += len(block)
    return InputFile(path, size, stamp, digest.hexdigest())


def size_and_stamp(path: str) -> tuple[int, str]:
    """The stamp is empty if a web server gives no length, or nothing else that tells of a change."""
    filesystem, inner = open_location(path)
    info = filesystem.info(inner)
    # A local file's "created" is the time of its last change of any kind, which `cp -p` cannot set back.
    keys = [key for key in ("mtime", "created", "ETag", "LastModified", "Last-Modified") if key in info]
    if is_web(path) and not (keys and info["size"]):
        return 0, ""
    return info["size"], " ".join(str(info[key]) for key in ("size", *keys))


def bundle_files(files: Sequence[InputFile], apart: bool = False) -> list[Bundle]:
    """Small files that follow each other share a bundle, unless they are to be kept `apart`.

    A bundle ends after a file with a chance in proportion to its size, drawn from its checksum. So an added file
    changes its own bundle and leaves the others alone.
    """
    runs: list[list[InputFile]] = []
    size, closed = 0, True
    for file in files:
        small = file.size < SMALL_FILE_BYTES and not apart
        if closed or not small:
            runs.append([])
            size = 0
        runs[-1].append(file)
        size += (weight := file.size + _BYTES_TO_OPEN)
        closed = not small or int(file.checksum[-8:], 16) / 2**32 < weight / BUNDLE_BYTES or size > 4 * BUNDLE_BYTES
    seen: Counter[str] = Counter()
    bundles = []
    for run in runs:
        key = run[0].checksum[:16]
        bundles.append(Bundle(key + (f"x{seen[key]}" if seen[key] else ""), tuple(run)))
        seen[key] += 1
    return bundles
