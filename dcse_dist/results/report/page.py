"""Gathering what the report shows. It holds no time and no path, so the same tables give the same page."""

import base64
import hashlib
from collections.abc import Callable, Mapping
from functools import partial
from operator import add
from typing import Any

import jinja2
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.english.stopwords import UNWRITTEN
from dcse_dist.mining.rules import MIN_DOCUMENTS
from dcse_dist.model.fitted import Model
from dcse_dist.results.evidence.examples import Example, sample_extractions
from dcse_dist.results.evidence.passages import passages_of
from dcse_dist.results.reading import COLLAPSED_SHARE, documents_of, verdicts
from dcse_dist.results.report.charts import Chart, interval_axis, roc_chart, series_chart
from dcse_dist.results.report.findings import MOST_KEYS, comparison_shown, inflections, rules_shown, scripts_shown
from dcse_dist.results.report.trust import trust
from dcse_dist.runtime.executor.executor import IN_PROCESS, Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import NEGATIVES, SIDES
from dcse_dist.runtime.store.tables import partitions
from dcse_dist.version import __version__

MOST_BYTES, EXAMPLES, DIRECTIONS = 10_000_000, 6, 40
_SCRIPTS = ("search.js", "graph.js", "compare.js")
_TRACE_STYLES = {"objective": ".4g", "words_kept": ".4g", "top_share": ".0%", "acceptance": ".0%"}


def render_report(
    folder: Folder,
    settings: Mapping[str, Any],
    counts: Mapping[str, Mapping[str, int]],
    executor: Executor = IN_PROCESS,
) -> bytes:
    """`counts` has each stage's. They are given, since run.json does not have the report stage's yet.

    All that reads the large tables is done by the executor.
    """
    metrics, model = folder.read_json("metrics.json"), Model.load(lambda name: folder.read(f"model/{name}"))
    loader = jinja2.PackageLoader(__package__)
    templates = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters |= {"count": "{:,}".format, "documents": documents_of}
    script = "\n".join(loader.get_source(templates, name)[0] for name in _SCRIPTS)
    lists, forms = _findings(folder, counts["pair"].get("events", 0) > 0, executor)
    fixed = {
        "version": __version__,
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "language": {"inflections": forms, "unwritten": sorted(UNWRITTEN)},
        "settings": {name: value for name, value in settings.items() if value is not None},
        "counts": counts,
        "metrics": metrics,
        "trust": trust(metrics, counts),
        "verdicts": verdicts(metrics),
        "min_documents": MIN_DOCUMENTS,
        "tests": _tests(folder, metrics),
        "trace": _trace(folder),
        "spectrum": _spectrum(model),
        "collapsed": metrics["top_share"] > COLLAPSED_SHARE,
    }
    while len(page := templates.get_template("page.html").render(fixed | lists).encode()) > MOST_BYTES:
        longest = max(lists, key=lambda name: len(repr(lists[name])))
        lists[longest] = lists[longest][: len(lists[longest]) * 3 // 4]
    return page


def _findings(folder: Folder, has_events: bool, executor: Executor) -> tuple[dict[str, list], dict[str, list[str]]]:
    """The page's lists, which are shortened if it is too large, and the inflections of their words."""
    rules = rules_shown(folder, executor)
    keys = range(MOST_KEYS if has_events else 0)
    jobs: list[Callable[[], Any]] = [partial(comparison_shown, folder, number) for number in keys]
    jobs += [partial(scripts_shown, folder), partial(sample_extractions, folder, EXAMPLES)]
    *comparisons, scripts, (best, arbitrary) = executor.reduce(_done, jobs, add, step="the page")
    steps = [row for script in scripts for row in script["edges"]]
    shown = [*rules, *steps, *best, *arbitrary]
    examples = [row.get("examples", []) for row in (*rules, *steps)]
    examples += [[Example.of_pair(row)] for row in (*best, *arbitrary)]
    for row, passages in zip(shown, passages_of(folder, examples, executor), strict=True):
        row["passages"] = passages
    events = [rule[f"{side}_event"] for head in rules for rule in (head, *head["paraphrases"]) for side in SIDES]
    words = set(" ".join([*events, *(row[f"{side}_event"] for row in steps for side in SIDES)]).lower().split())
    (forms,) = (
        executor.reduce(_done, [partial(inflections, folder, words)], add) if partitions(folder, "events") else [{}]
    )
    lists = {"rules": rules, "scripts": scripts, "comparisons": list(filter(None, comparisons))}
    samples = {"best": best, "arbitrary": arbitrary}
    return lists | {name: [(row, row["passages"]) for row in rows] for name, rows in samples.items()}, forms


def _done(job: Callable[[], Any]) -> list[Any]:
    return [job()]


def _tests(folder: Folder, metrics: Mapping[str, Any]) -> list[dict[str, Any]]:
    """For each kind of negatives that the run has: the AUCs, best first, and the ROC curves."""
    kinds = [kind for kind in NEGATIVES if metrics["auc"][kind]]
    if not kinds:
        return []
    methods = list(metrics["auc"][kinds[0]])
    scored = pa.concat_tables(folder.read_table(name, ["kind", *methods]) for name in partitions(folder, "predictions"))

    def scores(kind: str) -> dict[str, Any]:
        rows = scored.filter(pc.field("kind") == kind)
        return {method: rows[method].to_numpy() for method in reversed(methods)}  # dcse is drawn last, on top

    axis = interval_axis([interval for kind in kinds for interval in metrics["auc"][kind].values()])
    return [
        {
            "kind": kind,
            "aucs": sorted(metrics["auc"][kind].items(), key=lambda item: -item[1]["value"]),
            "leads": metrics["auc_minus_dcse"][kind],
            "axis": axis,
            "roc": roc_chart(scores("positive"), scores(kind)),
        }
        for kind in kinds
    ]


def _trace(folder: Folder) -> dict[str, Chart]:
    trace, charts = folder.read_table("trace.parquet"), {}
    for column, style in _TRACE_STYLES.items():
        known = trace.filter(pc.is_finite(trace[column]))
        if len(known):
            charts[column] = series_chart(known["sweep"].to_pylist(), known[column].to_pylist(), style)
    return charts


def _spectrum(model: Model) -> Chart:
    squares = model.spectrum**2
    shares = squares[:DIRECTIONS] / (squares.sum() or 1)
    return series_chart(range(1, len(shares) + 1), shares.tolist(), ".0%")
