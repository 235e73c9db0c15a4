"""Results as one file, whose suffix says of what kind."""

import posixpath
from collections.abc import Callable, Mapping

import pyarrow as pa

from dcse_dist.errors import InputError
from dcse_dist.results.graphs import GRAPHS
from dcse_dist.results.sheets import SHEETS
from dcse_dist.runtime.store.atomic import write_whole
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.locations import storage_errors

Formats = Mapping[str, Callable[[pa.Table], bytes | pa.Buffer]]
RULE_FILES: Formats = {".csv": SHEETS[".csv"], ".xlsx": SHEETS[".xlsx"], **GRAPHS}


def suffix_of(target: Folder) -> str:
    return posixpath.splitext(target.location)[1].lower()


def file_writer(target: Folder, formats: Formats, overwrite: bool) -> Callable[[pa.Table], None]:
    """The name is checked now, before the table is made."""
    if suffix_of(target) not in formats:
        raise InputError(f"{target.location} must end in one of {', '.join(formats)}")
    if target.kind() == "directory" or (target.kind() and not overwrite):
        hint = "It is a folder." if target.kind() == "directory" else "Add --overwrite to replace it."
        raise InputError(f"{target.location} exists, so nothing is written there. {hint}")

    def write(table: pa.Table) -> None:
        content = formats[suffix_of(target)](table)
        with storage_errors("write", target.location):
            write_whole(target.location, content)

    return write
