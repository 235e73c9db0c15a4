"""The report, `query`, `score` and `export` on runs that are unlike the default one."""

import json
import random

import pytest
from distributed import Client, LocalCluster

import dcse_dist
from tests.corpora import ADVERBS, PLACES
from tests.results.browser import data_of, quotations

pytestmark = pytest.mark.slow

PAIRS = [("He baked bread.", "He ate."), ("He baked bread.", "He sailed.")]


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def start(finished, client, tmp_path):
    options = {"client": client, "vectors": finished.vectors, "quiet": True}
    return lambda inputs=finished.corpus, **settings: dcse_dist.run(inputs, tmp_path / "run", **options | settings)


@pytest.mark.parametrize("settings", [{"preset": "paper", "sweeps": 3}, {"kernel": "gaussian"}, {"rank": 20}], ids=str)
def test_an_export_answers_as_its_run(start, settings, tmp_path):
    run = start(**settings)
    export = run.export(tmp_path / "export")
    scored = export.score(PAIRS)
    assert scored == run.score(PAIRS)
    assert scored["whole_score"][0].as_py() > scored["whole_score"][1].as_py()
    assert "eat" in export.query("she cooked")["y_event"][0].as_py()


def test_a_run_too_small_for_rules_or_a_test_still_has_a_report(start, tmp_path):
    run = start(max_documents=1, sweeps=0)
    page = (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    assert "0 attested rules" in page
    assert "Too few pairs were held out" in page
    assert "[" in quotations(data_of(page), data_of(page)["extractions"]["arbitrary"][0])[0]
    assert len(run.export(tmp_path / "export").query("he slept")) == 0


def test_ready_made_pairs_keep_their_nouns_in_a_query(start, tmp_path):
    stories = [("The giant fought", "The miller died"), ("The witch sang", "The king slept")]
    endings = [f" {adverb} near the {place}" for adverb in ADVERBS[:6] for place in PLACES[:6]]
    others = random.Random(0).sample(endings, len(endings))
    rows = [{"a": f"{x}{a}.", "b": f"{y}{b}."} for x, y in stories for a, b in zip(endings, others, strict=True)]
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run = start(tmp_path / "pairs.jsonl", pair_columns=("a", "b"))
    first = run.query("the witch sings").to_pylist()[0]
    assert first["kind"] != "predicted"
    assert first["x_event"] in ("witch sing", "sing")
    assert "sleep" in first["y_event"]
