import json
import re
import shutil

import numpy as np
import pytest

from dcse_dist import open_run
from dcse_dist.evaluation.auc import auc
from dcse_dist.results.evidence.examples import ANYWHERE, find_examples
from dcse_dist.results.evidence.passages import passages_of
from dcse_dist.results.report import page as report_page
from dcse_dist.results.report.charts import Axis, roc_chart
from dcse_dist.results.report.page import render_report
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record


def render(run):
    record = load_record(Folder.at(run))
    counts = {name: stage.counts for name, stage in record.stages.items()}
    return render_report(Folder.at(run), record.settings, counts).decode()


def test_the_page_has_the_runs_figures_and_none_of_its_paths(finished):
    page, run = (finished.run / "report.html").read_text(encoding="utf-8"), open_run(finished.run)
    assert f"<b>{len(run.table('pairs')):,}</b>" in page
    for aucs in run.metrics["auc"].values():
        for interval in aucs.values():
            assert "{low:.3f} to {high:.3f}".format(**interval) in page
    assert finished.run.parent.name not in page
    assert "&lt;/script&gt;&lt;img" in page
    assert "<img" not in page
    assert not re.search(r"\bnan\b", page)


def test_a_winning_baseline_and_a_collapse_are_said_in_words(finished, tmp_path):
    run = shutil.copytree(finished.run, tmp_path / "run")
    metrics = json.loads((run / "metrics.json").read_text())
    assert "has collapsed" not in render(run)
    metrics["top_share"] = 0.8
    metrics["auc_minus_dcse"]["random"]["cosine"] = {"value": 0.123, "low": 0.1, "high": 0.2}
    (run / "metrics.json").write_text(json.dumps(metrics))
    page = render(run)
    assert re.search(r"Against random negatives, dcse is beaten by [^<]*cosine by 0\.123", page)
    assert "The model has collapsed" in page
    assert re.search("does worse than [^.;]*measuring how alike the words are", page.partition("</header>")[0])


def test_the_marked_words_are_the_kept_ones_and_the_sentence_is_whole(finished):
    folder, rules = Folder.at(finished.run), open_run(finished.run).table("rules").to_pylist()
    (rule,) = (rule["rule_id"] for rule in rules if (rule["x_event"], rule["y_event"]) == ("X not sleep", "X weep"))
    ((passage,),) = passages_of(folder, list(find_examples(folder, [(rule, ANYWHERE)], 1).values()))
    assert passage.cell()["marked"] == "He did [not sleep] He [wept]"
    assert passage.document.startswith("extra-")


def test_the_page_keeps_within_its_size(finished, monkeypatch):
    whole = render(finished.run)
    monkeypatch.setattr(report_page, "MOST_BYTES", limit := len(whole.encode()) - 5000)
    page = render(finished.run)
    assert 0 < page.count('class="rank"') < whole.count('class="rank"')
    assert limit - 20_000 < len(page.encode()) <= limit


def test_the_area_under_a_drawn_curve_is_the_auc():
    rng = np.random.default_rng(0)
    positives, negatives = np.maximum(rng.normal(1, 1, 5000), 0), np.maximum(rng.normal(0, 1, 5000), 0)
    chart = roc_chart({"dcse": positives}, {"dcse": negatives})
    x, y = np.array(chart.lines["dcse"]).T
    area = np.trapezoid(chart.y.start - y, x) / (chart.x.end - chart.x.start) / (chart.y.start - chart.y.end)
    assert area == pytest.approx(auc(positives, negatives), abs=0.002)


@pytest.mark.parametrize(("low", "high"), [(0, 0), (0, 1), (-4.7, 7.1), (0, 3e-5), (0.497, 0.55), (-2, 0)])
def test_an_axis_covers_its_values_with_a_few_distinct_ticks(low, high):
    axis = Axis.over(low, high, 0, 100)
    assert 0 <= axis.place(low) <= axis.place(high) <= 100
    assert 3 <= len({text for _, text in axis.ticks}) == len(axis.ticks) <= 7
