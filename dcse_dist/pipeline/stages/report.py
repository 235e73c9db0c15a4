"""The report stage: rules, event types, matches and scripts, mined on the workers, and report.html."""

import os
from collections.abc import Sequence
from functools import partial

from dcse_dist.mining.rules.event_types import TYPES_FILE
from dcse_dist.mining.rules.files import ATTESTED, WORK
from dcse_dist.mining.rules.matching import PAIR_COLUMNS, Sought, match_pairs
from dcse_dist.mining.rules.mining import mine
from dcse_dist.mining.scripts import mining as scripts
from dcse_dist.mining.shares import shares
from dcse_dist.model.items import kind_of
from dcse_dist.pipeline.stages.stage import Outcome, Stage, StageContext
from dcse_dist.results.report.page import render_report
from dcse_dist.runtime.executor.steps import Steps, TaskFiles
from dcse_dist.runtime.store.folder import Folder, parquet_bytes
from dcse_dist.runtime.store.partitions import Output, Receipt
from dcse_dist.runtime.store.schemas import MATCHES

FILES_A_MATCH = 4


def _run(context: StageContext) -> Outcome:
    paired, evaluated = context.inputs["pair"], context.inputs["evaluate"]
    steps = Steps(
        context.store, "report", context.recipe.of(paired.fingerprint, evaluated.fingerprint), context.executor
    )
    folder, kind = context.store.folder, kind_of(context.settings.items)
    files = [file for receipt in (*paired.receipts, *evaluated.receipts) for file in receipt.files]
    pairs, events = ([file for file in files if file.startswith(table)] for table in ("pairs/", "events/"))
    counts = mine(folder, files, paired.counts["pairs"], kind, steps)
    runs = shares(pairs, -(-len(pairs) // FILES_A_MATCH))
    steps.each("matching rules", partial(_match, folder, kind.separator, runs), len(runs))
    counts |= scripts.mine_scripts(folder, events, paired.counts.get("events", 0), steps)
    return Outcome([*steps.receipts, _page(context, Outcome(steps.receipts, counts))], counts)


def _match(folder: Folder, separator: str, runs: Sequence[Sequence[str]], task: int) -> TaskFiles:
    sought, made = Sought(**folder.read_arrays(ATTESTED)), TaskFiles({})
    for name in runs[task]:
        matches = match_pairs(folder.read_table(name, PAIR_COLUMNS), sought, separator)
        made.files[name.replace("pairs/", "matches/", 1)] = parquet_bytes(matches, MATCHES)
    return made


def _page(context: StageContext, mined: Outcome) -> Receipt:
    counts = {stage: outcome.counts for stage, outcome in context.inputs.items()} | {"report": mined.counts}
    settings = {name: value for one in context.inputs.values() for name, value in one.recipe.settings.items()}
    paths = {"vectors": context.settings.vectors, "prior": context.settings.prior}
    settings |= {name: os.path.basename(path.rstrip("/")) for name, path in paths.items() if path}

    def make(output: Output) -> None:
        output.write("report.html", render_report(context.store.folder, settings, counts, context.executor))

    return context.store.ensure("report/page", context.recipe.of(mined.fingerprint, counts, settings), make)


STAGE = Stage(
    name="report",
    reads=("read", "parse", "pair", "fit", "evaluate"),
    writes=(
        *("rules/", "subtrees/", "matches/", "event_types/", "scripts/", "script_events/", "links/"),
        *(TYPES_FILE, "report.html", f"{WORK}/", f"{scripts.WORK}/"),
    ),
    settings=(),
    revisions={"rules": 7, "scripts": 3},
    function=_run,
    headline="attested rules",
)
