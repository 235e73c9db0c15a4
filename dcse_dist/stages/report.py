"""The report stage: rules, event types, matches and scripts, mined on the workers, and report.html."""

import os
from collections.abc import Callable, Sequence
from functools import partial

from dcse_dist.compute.tree import Part
from dcse_dist.encoding.items import kind_of
from dcse_dist.knowledge.report.page import render_report
from dcse_dist.knowledge.rules.event_types import TYPES_FILE
from dcse_dist.knowledge.rules.matching import PAIR_COLUMNS, Sought, match_pairs
from dcse_dist.knowledge.rules.mining import mine
from dcse_dist.knowledge.rules.work import ATTESTED, WORK
from dcse_dist.knowledge.scripts import mining as scripts
from dcse_dist.knowledge.steps import Made, shares
from dcse_dist.stages.stage import Given, Outcome, Stage
from dcse_dist.store.folder import Folder, parquet_bytes
from dcse_dist.store.partitions import Output, Receipt, Store, total_counts
from dcse_dist.store.recipes import Recipe
from dcse_dist.store.schemas import MATCHES

FILES_A_MATCH = 4


def _run(given: Given) -> Outcome:
    paired, evaluated = given.inputs["pair"], given.inputs["evaluate"]
    steps = _Partitions(given, given.recipe.of(paired.fingerprint, evaluated.fingerprint))
    folder, separator = given.store.folder, kind_of(given.settings.items).separator
    files = [file for receipt in (*paired.receipts, *evaluated.receipts) for file in receipt.files]
    pairs, events = ([file for file in files if file.startswith(table)] for table in ("pairs/", "events/"))
    counts = mine(folder, files, paired.counts["pairs"], separator, steps)
    runs = shares(pairs, -(-len(pairs) // FILES_A_MATCH))
    steps.each("matching rules", partial(_match, folder, separator, runs), len(runs))
    counts |= scripts.mine_scripts(folder, events, paired.counts.get("events", 0), steps)
    return Outcome([*steps.receipts, _page(given, Outcome(steps.receipts, counts))], counts)


class _Partitions:
    """`Steps` on the workers. Each task's result is a partition."""

    def __init__(self, given: Given, recipe: Recipe) -> None:
        self.receipts: list[Receipt] = []
        self._store, self._workers, self._recipe = given.store, given.workers, recipe

    def each(self, title: str, task: Callable[[int], Made], count: int) -> dict[str, int]:
        done = self._workers.map(title, partial(_ensure, self._store, self._recipe, title, task), range(count))
        self.receipts += done
        return total_counts(done)

    def total(
        self,
        title: str,
        part: Callable[[int], Part],
        count: int,
        add: Callable[[Part, Part], Part],
        finish: Callable[[Part], Made],
    ) -> dict[str, int]:
        name, write = _name(title, 0), partial(_write, finish)
        done = self._workers.ensure_sum(title, self._store, name, self._recipe, part, range(count), add, write)
        self.receipts.append(done)
        return total_counts([done])


def _name(title: str, number: int) -> str:
    return f"report/{title.replace(' ', '-')}-{number:05}"


def _ensure(store: Store, recipe: Recipe, title: str, task: Callable[[int], Made], number: int) -> Receipt:
    return store.ensure(_name(title, number), recipe, partial(_write, task, number))


def _write(make: Callable[[Part], Made], source: Part, output: Output) -> None:
    made = make(source)
    output.counts.update(made.counts)
    for name, content in made.files.items():
        output.write(name, content)


def _match(folder: Folder, separator: str, runs: Sequence[Sequence[str]], task: int) -> Made:
    sought, made = Sought(**folder.read_arrays(ATTESTED)), Made({})
    for name in runs[task]:
        matches = match_pairs(folder.read_table(name, PAIR_COLUMNS), sought, separator)
        made.files[name.replace("pairs/", "matches/", 1)] = parquet_bytes(matches, MATCHES)
    return made


def _page(given: Given, mined: Outcome) -> Receipt:
    counts = {stage: outcome.counts for stage, outcome in given.inputs.items()} | {"report": mined.counts}
    settings = {name: value for one in given.inputs.values() for name, value in one.recipe.settings.items()}
    paths = {"vectors": given.settings.vectors, "prior": given.settings.prior}
    settings |= {name: os.path.basename(path.rstrip("/")) for name, path in paths.items() if path}

    def make(output: Output) -> None:
        reduce = partial(given.workers.reduce, step="the page")
        output.write("report.html", render_report(given.store.folder, settings, counts, reduce))

    return given.store.ensure("report/page", given.recipe.of(mined.fingerprint, counts, settings), make)


STAGE = Stage(
    name="report",
    reads=("read", "parse", "pair", "fit", "evaluate"),
    writes=(
        *("rules/", "subtrees/", "matches/", "event_types/", "scripts/", "script_events/", "links/"),
        *(TYPES_FILE, "report.html", f"{WORK}/", f"{scripts.WORK}/"),
    ),
    settings=(),
    revisions={"rules": 6, "scripts": 3},
    function=_run,
    headline="attested rules",
)
