"""The `-o` of the commands that answer with a table."""

import shlex
from argparse import Namespace
from collections.abc import Callable

import pyarrow as pa

from dcse_dist.results.files.destination import file_writer
from dcse_dist.results.files.provenance import provenance
from dcse_dist.results.files.sheets import SHEETS
from dcse_dist.runtime.store.folder import Folder


def sheet_writer(folder: Folder, arguments: Namespace) -> Callable[[pa.Table], None] | None:
    """The file records the question that it answers."""
    given = [(name, getattr(arguments, name, None)) for name in ("by", "actor", "top", "examples")]
    given += [("where", condition) for condition in arguments.where]
    flags = shlex.join(word for name, value in given if value for word in (f"--{name}", str(value)))
    made = provenance(folder, f"dcse {arguments.command} RUN {flags}")
    return arguments.output and file_writer(Folder.at(arguments.output), SHEETS, arguments.overwrite, folder, made)
