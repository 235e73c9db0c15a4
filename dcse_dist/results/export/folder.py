"""A run's model and rules in a folder that can be shared: no sentence of the corpus, and no local path."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace

import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.errors import DcseError, InputError
from dcse_dist.mining.merging import MERGES_FILE
from dcse_dist.mining.rules.event_types import TYPES_FILE, Types
from dcse_dist.mining.rules.strongest import strongest_rules
from dcse_dist.mining.scripts.links import Links
from dcse_dist.model.items import kind_of
from dcse_dist.model.sharing import COLUMNS
from dcse_dist.results.export.sharing import FEWEST_GROUPS, Sharing
from dcse_dist.results.files.destination import exclusively, refuse_parts_of_runs, resolved
from dcse_dist.results.files.provenance import shared_settings
from dcse_dist.results.reading import finished_record, supported_rules
from dcse_dist.results.stored_model import shared_model
from dcse_dist.runtime.store.atomic import write_whole
from dcse_dist.runtime.store.folder import Folder, arrays_bytes, json_bytes, parquet_bytes
from dcse_dist.runtime.store.locations import storage_errors
from dcse_dist.runtime.store.record import RECORD, RunRecord, StageRecord, load_record
from dcse_dist.runtime.store.schemas import ATTRIBUTES_FILE, MERGES, RULES, SIDES, SUBTREES
from dcse_dist.runtime.store.tables import count_parts, partitions, rows_with

MOST_WORDS = 8  # a longer event may be most of a sentence that many documents repeat
_MARKER = "export.writing"
_Files = Iterator[tuple[str, bytes | pa.Buffer]]


def export(folder: Folder, target: Folder, attested: bool = False) -> int:
    """Returns the number of rules written. run.json comes last, so a folder without it is no export."""
    record = finished_record(folder, "report")
    refuse_parts_of_runs(target, folder)
    if folder.holds(target.location):
        raise InputError(f"{target.location} lies in the run. An export needs a folder of its own.")
    _require_empty(target)
    with exclusively(target, target.path(_MARKER)):
        _require_empty(target)  # another export may have ended meanwhile
        written: list[str] = []

        def write(name: str, content: bytes | pa.Buffer) -> None:
            written.append(name)
            with storage_errors("write", target.path(name)):
                write_whole(target.path(name), content)

        try:
            for name, content in _files(folder, attested):
                write(name, content)
            rules = sum(len(target.read_table(name, ["strength"])) for name in target.names("rules"))
            write(RECORD, json_bytes(asdict(_shared_record(record, rules, written))))
        except BaseException:
            with suppress(DcseError):
                for name in {name.partition("/")[0] for name in written}:
                    target.remove(name)
            raise
    return rules


def _require_empty(target: Folder) -> None:
    kind = resolved(target).kind()
    if kind and (kind != "directory" or set(target.names()) - {_MARKER}):
        raise InputError(f"{target.location} is not an empty folder, so nothing is written there. Choose a new one.")


def _files(folder: Folder, attested: bool) -> _Files:
    sharing = Sharing(folder)
    model = shared_model(folder, sharing.tables("pairs", COLUMNS))
    vectors = model.vectors | {"name": os.path.basename(model.vectors["name"].rstrip("/"))}
    for name, content in replace(model, vectors=vectors).files():
        yield f"model/{name}", content
    for name in ("metrics.json", "trace.parquet", *filter(folder.exists, [ATTRIBUTES_FILE])):
        yield name, folder.read(name)
    if folder.exists(MERGES_FILE):
        yield MERGES_FILE, parquet_bytes(sharing.merges(folder.read_table(MERGES_FILE)), MERGES)
    events = set[str]()
    for number, rules in enumerate([strongest_rules(folder)] if attested else supported_rules(folder, FEWEST_GROUPS)):
        for side in SIDES:
            rules = rules.filter(pc.less(pc.count_substring(rules[f"{side}_event"], " "), MOST_WORDS))
        yield f"rules/{number:05}.parquet", parquet_bytes(rules := sharing.rules(rules), RULES)
        events.update(*(rules[f"{side}_event"].unique().to_pylist() for side in SIDES))
    if parts := [rows_with(folder, name, "event", events) for name in partitions(folder, "subtrees")]:
        yield "subtrees/00000.parquet", parquet_bytes(sharing.subtrees(pa.concat_tables(parts)), SUBTREES)
    if partitions(folder, "scripts"):
        yield from _script_files(folder, sharing, events)


def _script_files(folder: Folder, sharing: Sharing, in_rules: set[str]) -> _Files:
    """With the keys of just those labels that the export has."""
    links = sharing.links(Links.read(folder))
    yield from links.files().items()
    for name, table in sharing.scripts(links).items():
        yield f"{name}/00000.parquet", parquet_bytes(table, table.schema)
    labels = [*in_rules, *pc.list_flatten(links.events["labels"]).to_pylist()]
    separator = kind_of(load_record(folder).settings.get("items", "sentences")).separator
    yield TYPES_FILE, arrays_bytes(Types(**folder.read_arrays(TYPES_FILE)).only(labels, separator)._asdict())


def _shared_record(record: RunRecord, rules: int, files: list[str]) -> RunRecord:
    """Without the inputs, and without the stages that read them: `dcse run` then leaves the folder alone."""
    stages = {stage: StageRecord({}, True, counts=record.stages[stage].counts) for stage in ("fit", "evaluate")}
    stages["report"] = StageRecord(
        {}, True, counts={"exported rules": rules}, parts=count_parts(files, files), files=files
    )
    return replace(record, settings=shared_settings(record.settings), inputs=[], stages=stages)
