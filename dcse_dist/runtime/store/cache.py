"""The user's cache of models and converted vectors, which several processes may fill at once."""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import filelock
import platformdirs

from dcse_dist.errors import DcseError
from dcse_dist.runtime.store.atomic import drafted

# Smaller files are hashed about as fast as a note of their checksum is found.
_REMEMBER_FROM_BYTES = 2**23


def cache_folder() -> Path:
    """$DCSE_CACHE, else the platform's cache folder for this user. It may not exist yet."""
    chosen = os.environ.get("DCSE_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path("dcse-dist")


def fill_once(entry: Path, fill: Callable[[Path], None], log: Callable[[str], None]) -> None:
    """Make the folder `entry` unless it exists, by having `fill` write into an empty one.

    The folder appears whole or not at all, and of several processes only one calls `fill`.
    """
    if entry.is_dir():
        return
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(entry.with_name(f".{entry.name}.lock"))
        try:
            held = lock.acquire(blocking=False)
        except filelock.Timeout:
            log(f"Waiting for another process that is writing {entry}")
            held = lock.acquire()
        with held:
            if entry.is_dir():
                return
            for abandoned in entry.parent.glob(f".{entry.name}.partial-*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            # A fresh name, because the download client of a killed process may still write to the old one.
            with drafted(entry) as draft:
                draft.mkdir()
                fill(draft)
    except OSError as error:
        raise DcseError(
            f"Could not write {entry}: {error}. Make room there, or set DCSE_CACHE to another folder."
        ) from error


def files_checksum(paths: Iterable[Path]) -> str:
    """One checksum of the files' contents, in the order given. Names and places play no part."""
    return hashlib.sha256(" ".join(map(_file_checksum, paths)).encode()).hexdigest()


def _file_checksum(path: Path) -> str:
    status = path.stat()
    if status.st_size < _REMEMBER_FROM_BYTES:
        return _read_checksum(path)
    # The change time catches an edit that restores the modification time, as `cp -p` does.
    stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} "
    note = cache_folder() / "checksums" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    with contextlib.suppress(OSError):
        noted = note.read_text()
        if noted.startswith(stamp) and noted.endswith("\n"):
            return noted[len(stamp) : -1]
    checksum = _read_checksum(path)
    with contextlib.suppress(OSError):  # workers may see the cache read-only
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(f"{stamp}{checksum}\n")
    return checksum


def _read_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
