"""Making a file or a folder appear whole or not at all."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pyarrow as pa

from dcse_dist.runtime.store.locations import open_location


@contextmanager
def drafted(target: Path, scratch: Path | None = None) -> Iterator[Path]:
    """A fresh path, hidden beside `target` or in `scratch`, which becomes `target` if the block ends well."""
    if target.exists() and not (target.is_file() or target.is_dir()):  # a rename would put a file in its place
        raise OSError(errno.EINVAL, "it is a device or a pipe", str(target))
    name = uuid.uuid4().hex
    draft = scratch / name if scratch else target.with_name(f".{target.name[:100]}.partial-{name[:8]}")
    for folder in (draft.parent, target.parent):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        yield draft
        os.replace(draft, target)
    finally:
        with suppress(FileNotFoundError):
            shutil.rmtree(draft, ignore_errors=True) if draft.is_dir() else draft.unlink()


def write_whole(location: str, data: bytes | pa.Buffer, scratch: str | None = None) -> None:
    """To a path or a URL. An object store shows an object only once it is complete."""
    if "://" in location and not location.startswith("file://"):
        filesystem, path = open_location(location)
        filesystem.pipe_file(path, bytes(data))
        return
    target = Path(location.removeprefix("file://")).expanduser()
    with drafted(target, Path(scratch) if scratch else None) as draft, draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
