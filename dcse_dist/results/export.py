"""A run's model and rules in a folder that can be shared: no sentence of the corpus, and no local path."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.errors import DcseError, InputError
from dcse_dist.mining.rules.event_types import TYPES_FILE, Types
from dcse_dist.mining.rules.strongest import strongest_rules
from dcse_dist.mining.scripts.links import EVENTS_FILE
from dcse_dist.model.features.kernel import COSINE
from dcse_dist.results.reading import finished_record, supported_rules
from dcse_dist.results.single_files import RULE_FILES, file_writer, suffix_of
from dcse_dist.results.stored_model import load_model
from dcse_dist.runtime.store.folder import Folder, arrays_bytes, parquet_bytes
from dcse_dist.runtime.store.record import RunRecord, StageRecord
from dcse_dist.runtime.store.schemas import RULES, SIDES, SUBTREES
from dcse_dist.runtime.store.tables import count_parts, partitions, rows_with

# A rule from one document may be most of a sentence of it, and so may a long one that several share.
MIN_DOCUMENTS, MOST_WORDS = 2, 8


def export(folder: Folder, target: Folder, log: Callable[[str], None], attested: bool = False) -> int:
    """Returns the number of rules written. run.json comes last, so a folder without it is no export."""
    record = finished_record(folder, "report")
    if (target.location + "/").startswith(folder.location + "/"):
        raise InputError(f"{target.location} lies in the run. An export needs a folder of its own.")
    if target.kind() == "file" or target.names():
        raise InputError(f"{target.location} is not an empty folder, so nothing is written there. Choose a new one.")
    model = load_model(folder)
    vectors = model.vectors | {"name": os.path.basename(model.vectors["name"].rstrip("/"))}
    if model.mapping.kernel.kind != COSINE:
        log(
            f"Warning: the {model.mapping.kernel.name} kernel needs its {model.mapping.rank} pivots. Each is the sum "
            "of one event's word vectors, from which its words can be recovered. A cosine model is exported without."
        )
    try:
        for name, content in replace(model, vectors=vectors).files():
            target.write(f"model/{name}", content)
        for name in ("metrics.json", "trace.parquet"):
            target.write(name, folder.read(name))
        written = write_rules(folder, target, attested)
        _write_scripts(folder, target)
        parts = count_parts(target, target.names())
        _shareable(record, vectors["name"], written, parts).save(target)
    except BaseException:
        with suppress(DcseError):
            for name in target.names():
                target.remove(name)
        raise
    target.remove("work")
    return written


def write_rules(folder: Folder, target: Folder, attested: bool = False) -> int:
    """The rules that may be shared, and the trees of just their events. Returns the number of rules."""
    written, events = 0, set[str]()
    for number, rules in enumerate([strongest_rules(folder)] if attested else supported_rules(folder, MIN_DOCUMENTS)):
        for side in SIDES:
            rules = rules.filter(pc.less(pc.count_substring(rules[f"{side}_event"], " "), MOST_WORDS))
        target.write(f"rules/{number:05}.parquet", parquet_bytes(rules, RULES))
        written += len(rules)
        events.update(*(rules[f"{side}_event"].unique().to_pylist() for side in SIDES))
    if parts := [rows_with(folder, name, "event", events) for name in partitions(folder, "subtrees")]:
        target.write("subtrees/00000.parquet", parquet_bytes(pa.concat_tables(parts), SUBTREES))
    return written


def _write_scripts(folder: Folder, target: Folder) -> None:
    """Their events and links are all from two or more groups. Of the labels, only those that the export has stay."""
    for name in (name for table in ("scripts", "script_events", "links") for name in partitions(folder, table)):
        target.write(name, folder.read(name))
    if target.exists("scripts"):
        shared = pc.list_flatten(target.read_table(EVENTS_FILE, ["labels"])["labels"]).to_pylist()
        shared += target.read_table("subtrees/00000.parquet", ["event"])["event"].to_pylist()
        types = Types(**folder.read_arrays(TYPES_FILE)).only(shared)
        target.write(TYPES_FILE, arrays_bytes(types._asdict()))


def is_file_of_rules(target: Folder) -> bool:
    return suffix_of(target) in RULE_FILES


def export_rules(folder: Folder, target: Folder, overwrite: bool) -> int:
    """The attested rules, as a table or a graph. Returns their number."""
    finished_record(folder, "report")
    write = file_writer(target, RULE_FILES, overwrite)
    write(rules := strongest_rules(folder))
    return len(rules)


def _shareable(record: RunRecord, vectors: str, rules: int, parts: dict[str, int]) -> RunRecord:
    """Without the inputs, and without the stages that read them: `dcse run` then leaves the folder alone."""
    stages = {stage: StageRecord({}, True, counts=record.stages[stage].counts) for stage in ("fit", "evaluate")}
    stages["report"] = StageRecord({}, True, counts={"exported rules": rules}, parts=parts)
    prior = record.settings.get("prior")
    named = {"vectors": vectors} | ({"prior": os.path.basename(prior.rstrip("/"))} if prior else {})
    return replace(record, settings=record.settings | named, inputs=[], stages=stages)
