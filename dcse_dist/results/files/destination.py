"""Where a result may be written: never over what it was made from, and never by two commands at once."""

import os
import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import pyarrow as pa

from dcse_dist.errors import DcseError, InputError
from dcse_dist.runtime.store.atomic import write_whole
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.locations import storage_errors
from dcse_dist.runtime.store.record import RECORD, load_record
from dcse_dist.runtime.store.schemas import APPLIED_TABLES

Encoders = Mapping[str, Callable[[pa.Table, Mapping[str, str]], bytes | pa.Buffer]]  # by suffix; with the provenance

# NAME.parquet beside a table's folder would be read in its place.
_PARTS_OF_A_RUN = ("model", "work", *APPLIED_TABLES, *(f"{table}.parquet" for table in APPLIED_TABLES))
_OTHER_FILES_OF_A_RUN = (RECORD, "metrics.json", "report.html", "label_keys.npz")


def suffix_of(target: Folder) -> str:
    return posixpath.splitext(target.location)[1].lower()


def file_writer(
    target: Folder,
    encoders: Encoders,
    overwrite: bool,
    run: Folder,
    made: Mapping[str, str],
    inputs: Sequence[str] = (),
) -> Callable[[pa.Table], None]:
    """For a result of `run` and other `inputs`, `made` so. The place is checked now, as the table may take hours."""
    if suffix_of(target) not in encoders:
        raise InputError(f"{target.location}: give a name that ends in {' or '.join(encoders)}")
    file = resolved(target)
    refuse_parts_of_runs(target, run)
    if file.kind():
        record = load_record(run)
        sources = [*(entry["path"] for entry in record.inputs), *(Folder.at(one).location for one in inputs)]
        for source in filter(None, (*sources, record.settings.get("vectors"))):
            if _is_same(file, Folder(source)):
                raise InputError(f"{target.location} is the input {source}, which is never written over.")

    @contextmanager
    def vacant() -> Iterator[None]:
        if file.kind() not in (None, "file"):
            raise InputError(f"{target.location} is a folder, a device or a pipe. Give the name of a file.")
        with exclusively(target, f"{file.location}.writing"):
            if file.kind() and not overwrite:
                raise InputError(f"{target.location} exists, so nothing is written. Add --overwrite to replace it.")
            yield

    def write(table: pa.Table) -> None:
        content = encoders[suffix_of(target)](table, made)
        with vacant(), storage_errors("write", target.location):
            write_whole(file.location, content)

    with vacant():
        return write


@contextmanager
def exclusively(target: Folder, marker: str) -> Iterator[None]:
    """Of several commands, only one can create the file `marker`. Object stores have no other kind of lock."""
    with storage_errors("write", target.location):
        if target.is_local:
            os.makedirs(os.path.dirname(marker), exist_ok=True)
        try:
            target.filesystem.pipe_file(marker, b"", mode="create")
        except FileExistsError:
            raise InputError(f"another command is writing {target.location}. If none runs, delete {marker}.") from None
    try:
        yield
    finally:
        with storage_errors("remove", marker), suppress(FileNotFoundError):
            target.filesystem.rm_file(marker)


def resolved(place: Folder) -> Folder:
    """Where its links lead."""
    return Folder(os.path.realpath(place.location)) if place.is_local else place


def refuse_parts_of_runs(target: Folder, run: Folder) -> None:
    """Those of `run`, wherever links have put them, and those of any other run on this machine."""
    places = [*_upwards(target.location), *_upwards(resolved(target).location)]
    others = [Folder(place) for place in places if os.path.isfile(f"{place}/{RECORD}")]
    for owner in (run, *filter(_is_run, others)):
        for name in (*_PARTS_OF_A_RUN, *_OTHER_FILES_OF_A_RUN):
            if any(_is_same(Folder(place), Folder(owner.path(name))) for place in places):
                raise InputError(
                    f"{target.location} would change {name} of the run {owner.location}. Give another place with -o."
                )


def _is_run(folder: Folder) -> bool:
    """Other programs write a run.json too."""
    with suppress(DcseError):
        return bool(load_record(folder))
    return False


def _upwards(location: str) -> list[str]:
    """The location, and each folder above it."""
    above = location.rpartition("/")[0]
    return [location, *(_upwards(above) if above else [])]


def _is_same(one: Folder, other: Folder) -> bool:
    with suppress(OSError):
        return os.path.samefile(one.location, other.location)
    return resolved(one) == resolved(other)
