"""The report stage: rules, event types, matches and scripts, mined on the workers, and report.html."""

from collections.abc import Mapping, Sequence
from functools import partial

from dcse_dist.mining.discoveries import BY_CUES, Order
from dcse_dist.mining.merging import MERGES_FILE, Merges
from dcse_dist.mining.rules.background import Background
from dcse_dist.mining.rules.event_types import TYPES_FILE
from dcse_dist.mining.rules.files import ATTESTED, WORK
from dcse_dist.mining.rules.matching import PAIR_COLUMNS, Sought, match_pairs
from dcse_dist.mining.rules.mining import mine
from dcse_dist.mining.scripts import mining as scripts
from dcse_dist.mining.shares import shares
from dcse_dist.model.items import kind_of
from dcse_dist.pipeline.stages.stage import Log, Outcome, Stage, StageContext
from dcse_dist.results.files.provenance import shared_settings
from dcse_dist.results.merges import read_merges
from dcse_dist.results.reading import finished_record
from dcse_dist.results.report.page import render_report
from dcse_dist.runtime.executor.steps import Steps, TaskFiles
from dcse_dist.runtime.store.claims import claimed, remove_claimed
from dcse_dist.runtime.store.folder import Folder, parquet_bytes
from dcse_dist.runtime.store.ids import fingerprint
from dcse_dist.runtime.store.partitions import Output, Receipt
from dcse_dist.runtime.store.recipes import Identity
from dcse_dist.runtime.store.schemas import MATCHES
from dcse_dist.settings import NO_BACKGROUND, Settings

FILES_A_MATCH = 4


def _background(settings: Settings) -> Background:
    if settings.background == NO_BACKGROUND or not kind_of(settings.items).is_text:
        return Background()
    finished_record(folder := Folder.at(settings.background), "report")
    return Background.read(folder)


def _merges(settings: Settings) -> dict[str, str]:
    return read_merges(settings.merge) if settings.merge else {}


def _models(settings: Settings, _inputs: Mapping[str, Outcome] | None, _log: Log) -> dict[str, Identity]:
    """Both count by their content, not by their paths."""
    names = shared_settings(settings.values(("background", "merge"))).values()
    contents = {"background": _background(settings).rules.to_pylist(), "merges": _merges(settings)}
    return {
        role: {"name": name, "checksum": fingerprint(content)}
        for name, (role, content) in zip(names, contents.items(), strict=True)
        if content
    }


def _run(context: StageContext) -> Outcome:
    paired, evaluated, settings = context.inputs["pair"], context.inputs["evaluate"], context.settings
    steps = Steps(
        context.store, "report", context.recipe.of(paired.fingerprint, evaluated.fingerprint), context.executor
    )
    folder, kind = context.store.folder, kind_of(settings.items)
    files = [file for receipt in (*paired.receipts, *evaluated.receipts) for file in receipt.files]
    pairs, events = ([file for file in files if file.startswith(table)] for table in ("pairs/", "events/"))
    if not settings.merge:  # the tasks would take an earlier run's table for this one's
        remove_claimed(folder, "report", {MERGES_FILE}.intersection(claimed(folder, "report")))
    counts = mine(folder, files, paired.counts["pairs"], kind, steps, _background(settings), _merges(settings))
    if absent := Merges.read(folder).absent():
        context.log(f"Warning: no event has these labels of {settings.merge}: {', '.join(absent)}")
    runs = shares(pairs, -(-len(pairs) // FILES_A_MATCH))
    steps.each("matching rules", partial(_match, folder, kind.separator, runs), len(runs))
    counts |= scripts.mine_scripts(
        folder, events, paired.counts.get("events", 0), kind, Order(BY_CUES not in counts), steps
    )
    return Outcome([*steps.receipts, _page(context, Outcome(steps.receipts, counts))], counts)


def _match(folder: Folder, separator: str, runs: Sequence[Sequence[str]], task: int) -> TaskFiles:
    sought, merges, made = Sought(**folder.read_arrays(ATTESTED)), Merges.read(folder, separator), TaskFiles({})
    for name in runs[task]:
        matches = match_pairs(folder.read_table(name, PAIR_COLUMNS), sought, merges)
        made.files[name.replace("pairs/", "matches/", 1)] = parquet_bytes(matches, MATCHES)
    return made


def _page(context: StageContext, mined: Outcome) -> Receipt:
    counts = {stage: outcome.counts for stage, outcome in context.inputs.items()} | {"report": mined.counts}
    settings = {name: value for one in context.inputs.values() for name, value in one.recipe.settings.items()}
    settings = shared_settings(settings | context.settings.values(("vectors", "prior", "background", "merge")))

    def make(output: Output) -> None:
        output.write("report.html", render_report(context.store.folder, counts, context.executor))

    return context.store.ensure("report/page", context.recipe.of(mined.fingerprint, counts, settings), make)


STAGE = Stage(
    name="report",
    reads=("read", "parse", "pair", "fit", "evaluate"),
    writes=(
        *("rules/", "subtrees/", "matches/", "event_types/"),
        *("scripts/", "script_edges/", "script_events/", "links/", "forks/"),
        *(TYPES_FILE, MERGES_FILE, "report.html", f"{WORK}/", f"{scripts.WORK}/"),
    ),
    settings=(),
    revisions={"rules": 9, "scripts": 5},
    function=_run,
    headline="attested rules",
    models=_models,
    early=lambda settings, log: _models(settings, None, log),  # rather than find a wrong path after the parse
)
