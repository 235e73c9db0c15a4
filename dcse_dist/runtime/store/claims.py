"""Which files in a run folder are ours. No other is ever removed, or read as part of a table.

A stage claims a name before it writes the file, so that one left by a crash is known too. A claim is an empty file,
and one listing gives all of a stage's.
"""

import posixpath
from collections.abc import Iterable

from dcse_dist.runtime.store.folder import Folder, is_inside

CLAIMS = "work/claims"
_SUFFIX = ".claim"


def claim(folder: Folder, stage: str, name: str) -> None:
    folder.write_fleeting(_claim_of(stage, name), b"")


def claimed(folder: Folder, stage: str) -> list[str]:
    claims = (posixpath.basename(name) for name in folder.names(f"{CLAIMS}/{stage}") if name.endswith(_SUFFIX))
    return list(filter(is_inside, (name.removesuffix(_SUFFIX).replace(",", "/") for name in claims)))


def remove_claimed(folder: Folder, stage: str, names: Iterable[str]) -> None:
    """With their claims, and any folder that they leave empty."""
    for name in names:
        folder.remove_file(name)
        folder.remove_file(_claim_of(stage, name))
        if parent := posixpath.dirname(name):
            folder.remove_if_empty(parent)


def _claim_of(stage: str, name: str) -> str:
    return f"{CLAIMS}/{stage}/{name.replace('/', ',')}{_SUFFIX}"
