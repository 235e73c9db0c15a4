"""The read stage: input files to documents/, without exact duplicates and with their groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dcse_dist.corpus.chunks import CHUNK, ScanTask, chunk_file, scan
from dcse_dist.corpus.files import find_files
from dcse_dist.corpus.groups.find import GROUPS_FILE, find_groups
from dcse_dist.corpus.inputs import Bundle, bundle_files, identify
from dcse_dist.corpus.read import REVISION, ReadOptions
from dcse_dist.corpus.rejections import judge_rejections, judge_unreadable
from dcse_dist.corpus.tables.catalogue import Fields, described, file_fields
from dcse_dist.errors import InputError
from dcse_dist.model.items import kind_of
from dcse_dist.pipeline.stages.log import read_log
from dcse_dist.pipeline.stages.stage import Log, Outcome, Stage, StageContext
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import fingerprint, to_hex
from dcse_dist.runtime.store.partitions import Output, Receipt, Store, partition_names, stored_receipt, total_counts
from dcse_dist.runtime.store.recipes import Identity, Recipe
from dcse_dist.runtime.store.record import RunRecord
from dcse_dist.runtime.store.schemas import DOCUMENTS
from dcse_dist.settings import Settings

_AFTER_SCANS = ("group_column", "metadata")  # settings that need no file read again


@dataclass(frozen=True)
class _Chunk:
    name: str
    places: range  # of its documents, among those of all scans
    scan: str  # that partition's fingerprint
    notes: dict[str, object]
    fields: Fields


def revisions_to_adopt(donor: RunRecord, settings: Settings) -> Mapping[str, int]:
    """With `--from` alone, the input files may be gone. So what an earlier version read of them is taken as it is."""
    recipe = donor.stages["read"].recipe.without(*_AFTER_SCANS)
    wanted = replace(recipe, settings=settings.values(STAGE.settings)).without(*_AFTER_SCANS)
    return {} if wanted.changes(recipe) else recipe.revisions


def _run(context: StageContext) -> Outcome:
    if context.settings.is_log:
        return read_log(context)
    store = context.store
    scans = _scan_files(context)
    counts = total_counts(scans)
    used = sum(receipt.notes.get("used", receipt.counts.get("records", 0)) for receipt in scans)
    judge_unreadable(store.folder, scans, context.settings.skip_unreadable, context.log)
    judge_rejections(store.folder, scans, used, context.log)
    if warning := next((receipt.notes["warning"] for receipt in scans if "warning" in receipt.notes), None):
        context.log(f"Warning: {warning}")
    if not counts.get("records"):
        reasons = "".join(f"\n  {count:,} {reason}" for reason, count in counts.items() if reason != "files")
        hint = "\n--doc-types chooses the Gigaword types to use." if "document type" in reasons else ""
        raise InputError(f"no documents were found in the input{reasons}{hint}")

    fields, recipe = _chunk_fields(context, scans), context.recipe.without("metadata")
    grouping = recipe.of(Outcome.of(scans).fingerprint, *filter(None, fields.values()))
    grouped = find_groups(store, grouping, context.executor, scans, context.settings.group_column, fields)
    bundles = {f"read/{bundle.key}": bundle for bundle in _bundles(context)}
    chunks, first = [], 0
    for receipt in scans:
        # Trees that come with the text are known by their files' content, and by how that was read.
        trees = _scan_recipe(context).of([file.checksum for file in bundles[receipt.name].files]).fingerprint
        for name, size, characters, raw in receipt.notes["chunks"]:
            notes = {"characters": characters, "raw": raw, "trees": trees}
            chunks.append(_Chunk(name, range(first, first := first + size), receipt.fingerprint, notes, fields[name]))
    published = list(filter(None, context.executor.gather("documents", partial(_publish, store, recipe), chunks)))
    counts = total_counts([*published, grouped]) | {"files": len(scans)} | counts
    return Outcome(published, counts, [*scans, grouped])


def _chunk_fields(context: StageContext, scans: Sequence[Receipt]) -> dict[str, Fields]:
    names = [chunk[0] for receipt in scans for chunk in receipt.notes["chunks"]]
    sources = context.executor.gather("sources", partial(_sources, context.store.folder), names)
    fields = file_fields(sorted(set().union(*sources)), _catalogue(context.settings), context.log)
    known = ({source: fields[source] for source in own if source in fields} for own in sources)
    return dict(zip(names, known, strict=True))


def _sources(folder: Folder, chunk: str) -> list[str]:
    return list(folder.read_table(chunk_file(chunk), ["source"], CHUNK)["source"].unique().to_pylist())


def _catalogue(settings: Settings) -> str | None:
    """The table that --metadata names, spelled as an input file would be."""
    paths = find_files([settings.metadata] if settings.metadata else [])
    if len(paths) > 1:
        raise InputError(f"--metadata takes one table, but {settings.metadata} names {len(paths):,} files")
    return paths[0] if paths else None


def _models(settings: Settings, inputs: Mapping[str, Outcome] | None, log: Log) -> dict[str, Identity]:
    path = _catalogue(settings)
    return {"metadata": {"name": path, "checksum": identify(path, {}).checksum}} if path else {}


def _scan_recipe(context: StageContext) -> Recipe:
    return context.recipe.without(*_AFTER_SCANS, "max_documents")


def _bundles(context: StageContext) -> list[Bundle]:
    """Documents that are taken as another run read them come in its bundles, which may be of one file each."""
    catalogue, donor = _catalogue(context.settings), context.store.donor
    files = [file for file in context.files if file.path != catalogue]
    offered = set(partition_names(donor, "read") if donor and context.recipe.revisions != STAGE.revisions else ())
    return bundle_files(files, all(f"read/{one.key}" in offered for one in bundle_files(files, apart=True)))


def read_options(settings: Settings) -> ReadOptions:
    columns = (settings.pair_columns[0], settings.pair_columns[1]) if settings.pair_columns else None
    return ReadOptions(
        settings.doc_types, settings.text_column, columns, settings.separator, kind_of(settings.items).clean_cell
    )


def _scan_files(context: StageContext) -> list[Receipt]:
    settings, options = context.settings, read_options(context.settings)
    tasks = [ScanTask(context.store, _scan_recipe(context), bundle, options) for bundle in _bundles(context)]
    function = scan if context.recipe.revisions == STAGE.revisions else _adopt
    if settings.max_documents is None:
        return context.executor.map("files", function, tasks, lambda task: sum(file.size for file in task.bundle.files))
    receipts, wanted = [], settings.max_documents
    for task in tasks:
        if wanted > 0:
            receipts += context.executor.map("files", function, [replace(task, limit=wanted)])
            wanted -= receipts[-1].counts.get("records", 0)
    return receipts


def _adopt(task: ScanTask) -> Receipt:
    """The scan as the other run has it, whatever revision made it."""

    def refuse(output: Output) -> None:
        raise InputError(
            f"the other run's copy of {task.bundle.files[0].path} is damaged or gone. Name the input files as well."
        )

    name, donor = f"read/{task.bundle.key}", task.store.donor
    offered = stored_receipt(donor, name) if donor else None
    return task.store.ensure(name, offered.recipe if offered else Recipe(), refuse)


def _publish(store: Store, recipe: Recipe, chunk: _Chunk) -> Receipt | None:
    """Later stages go by the notes `documents` and `groups`, so that moving an input file outdates none of them."""
    grouping = store.folder.read_rows(GROUPS_FILE, np.array(chunk.places))
    rows = np.flatnonzero(grouping["stays"].to_numpy())
    groups = grouping["group"].to_numpy()[rows]

    def make(output: Output) -> None:
        columns = [name for name in DOCUMENTS.names if name != "group_id"]
        documents = store.folder.read_rows(chunk_file(chunk.name), rows, [*columns, "sentences"], CHUNK)
        documents = described(documents, chunk.fields).append_column("group_id", to_hex(groups))
        output.write_table(f"documents/{chunk.name}.parquet", documents, DOCUMENTS)
        output.counts["documents"] = len(documents)
        trees = chunk.notes["trees"] if documents["sentences"].null_count < len(documents) else None
        content = fingerprint(documents["doc_id"].to_pylist(), documents["is_pair"].to_pylist(), trees)
        output.notes |= chunk.notes | {"documents": content, "groups": fingerprint(groups.tolist())}

    own = recipe.of(chunk.scan, chunk.name, rows.tolist(), groups.tolist(), *filter(None, [chunk.fields]))
    return store.ensure(f"read/{chunk.name}", own, make) if len(rows) else None


STAGE = Stage(
    name="read",
    reads=(),
    writes=("documents/",),
    settings=(
        *("max_documents", "doc_types", "text_column", "pair_columns", "items", "separator", *_AFTER_SCANS),
        *("case_column", "activity_column", "time_column"),
    ),
    revisions={"readers": REVISION},
    function=_run,
    headline="documents",
    models=_models,
    incremental=True,
)
