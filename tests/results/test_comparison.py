import csv
import shutil
from itertools import cycle

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.sparse import csr_array

from dcse_dist import InputError, open_run
from dcse_dist.cli.main import main
from dcse_dist.results.compare import comparison
from dcse_dist.results.compare.comparison import compare
from dcse_dist.results.compare.log_odds import Moments, _q_values, typical
from dcse_dist.results.selection import Facets, Selection
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.tables import partitions
from tests.trials import OF_ONE_FILE, OF_THE_NORTH, OF_WOMEN


def events(table):
    return [(row["value"], row["event"]) for row in table.to_pylist() if row["kind"] == "event"]


def typical_of(counts, values):
    return typical(Moments.of(csr_array(counts), counts.sum(axis=1), values, values.max() + 1, csr_array(counts)))


def test_z_is_that_of_monroe_colaresi_and_quinn_where_nothing_comes_in_bursts():
    counts = np.array([[1, 20]] * 30 + [[0, 20]] * 10 + [[1, 20]] * 4 + [[0, 20]] * 56)
    values = np.repeat([0, 1], [40, 60])
    found = typical_of(counts, values)
    prior, (ours, theirs) = 0.1 * counts.sum(axis=0), (counts[values == value].sum(axis=0) for value in (0, 1))
    delta = np.log((ours[0] + prior[0]) / (ours[1] + prior[1])) - np.log(
        (theirs[0] + prior[0]) / (theirs[1] + prior[1])
    )
    assert (found.values.tolist(), found.items.tolist(), found.n_groups.tolist()) == ([0], [0], [30])
    assert found.z[0] == pytest.approx(delta / np.sqrt(1 / (ours[0] + prior[0]) + 1 / (theirs[0] + prior[0])))


@pytest.mark.parametrize("values", [2, 30])
def test_a_random_key_finds_next_to_nothing_among_bursty_items_in_uneven_groups(values):
    rng = np.random.default_rng(values)
    rates = rng.gamma(0.3, 1, (300, 2000)) * rng.lognormal(0, 1, (300, 1)) * rng.lognormal(-1, 1.5, 2000)
    counts = csr_array(rng.poisson(rates))
    assert sum(len(typical_of(counts, rng.integers(values, size=300)).z) for _ in range(5)) <= 1


def test_planted_differences_are_found_and_nothing_else(trials):
    run = open_run(trials.run)
    assert events(run.compare("pronoun")) == [("she", f"X {OF_WOMEN}")]
    assert events(run.compare("Region")) == [("north", f"X {OF_THE_NORTH}")]
    assert len(run.compare("lot")) == 0
    assert f"X {OF_ONE_FILE}" not in run.compare("year")["event"].to_pylist()


def test_rules_are_compared_between_periods(trials):
    """The court cases lie in every fourth year."""
    table = open_run(trials.run).compare("year", where={"year": ["1850..1850", "1851..1853"]})
    assert set(table["value"].to_pylist()) == {"1850..1850"}
    rule = next(row for row in table.to_pylist() if row["event"] == "arrest X -> question X")
    assert (rule["kind"], rule["count"], rule["other_count"]) == ("rule", 8, 0)


def test_one_value_is_compared_with_all_others_within_a_selection_and_shows_passages(trials):
    table = open_run(trials.run).compare("pronoun", where=["pronoun=she", "region=south"], examples=2)
    (row,) = (row for row in table.to_pylist() if row["kind"] == "event")
    assert (row["event"], row["count"], row["n_groups"]) == (f"X {OF_WOMEN}", 80, 80)
    assert [example["marked"].split()[:2] for example in row["examples"]] == [["She", "[knited]"]] * 2
    assert all(int(example["document"].removeprefix("case-")) // 4 % 4 == 3 for example in row["examples"])


@pytest.mark.parametrize(
    ("by", "options", "message"),
    [
        ("colour", {}, "no key is named 'colour'. The known keys are .*'region'.*'pronoun'"),
        ("lot", {"where": {"region": "east"}}, "no region is 'east'. The values are 'north', 'south'"),
        ("lot", {"where": "north"}, "KEY=VALUE"),
        ("lot", {"actor": "Blair"}, "no actor is named 'Blair'"),
        ("folder", {}, "nothing to compare"),
    ],
)
def test_a_mistake_gets_what_is_known(trials, by, options, message):
    with pytest.raises(InputError, match=message):
        open_run(trials.run).compare(by, **options)


def test_the_command_writes_its_table_and_replaces_none(trials, tmp_path):
    command = ["compare", str(trials.run), "--by", "region", "-o", str(tmp_path / "by.csv")]
    assert main(command) == 0
    rows = list(csv.DictReader((tmp_path / "by.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[0]["value"], rows[0]["event"], rows[0]["count"]) == ("north", f"X {OF_THE_NORTH}", "160")
    assert main(command) == 2
    assert main([*command[:-1], str(tmp_path / "by.doc")]) == 2


def test_a_query_is_narrowed_to_an_actor(finished):
    run = open_run(finished.run)
    whole, own = (run.query("he fell ill", examples=3, **options).to_pylist() for options in ({}, {"actor": "Miller"}))
    pairs = run.table("pairs").to_pylist()
    wanted = {
        p["group_id"] for p in pairs if (p["x_verb"], p["y_verb"]) == ("fall", "die") and "miller" in p["protagonist"]
    }
    assert (own[0]["y_event"], own[0]["support"]) == ("X die", len(wanted))
    assert own[0]["support"] < whole[0]["support"]
    assert [example["text"].split()[1] for example in own[0]["examples"]] == ["miller"] * 3
    assert "predicted" not in [answer["kind"] for answer in own]


def test_a_value_with_nothing_to_find_gets_no_rows_beside_values_that_have_many():
    rng, values, rates = np.random.default_rng(0), np.arange(600) % 3, np.full((600, 600), 0.3)
    rates[values == 0, :400] *= np.repeat([1.8, 0.2], 200)
    rates[values == 1, :400] *= np.repeat([0.2, 1.8], 200)
    found = [np.bincount(typical_of(rng.poisson(rates), values).values, minlength=3) for _ in range(10)]
    assert min(counts[:2].min() for counts in found) > 150
    assert sum(counts[2] > 0 for counts in found) <= 1


def test_q_is_benjamini_and_hochbergs_within_the_value_and_among_all():
    def slowly(some, tests):
        return [min(1, *(p * tests / (some <= p).sum() for p in some[some >= own])) for own in some]

    p, value = np.random.default_rng(0).random(31) ** 6, np.repeat([0, 1, 3], [20, 1, 10])
    within = [q for one in (0, 1, 3) for q in slowly(p[value == one], 25)]
    assert _q_values(p, value, 25, 4) == pytest.approx(np.maximum(within, slowly(p, 100)))


def test_q_never_falls_down_a_values_rows(trials):
    table = open_run(trials.run).compare("year", where={"year": 1850})
    assert len(table) > 3
    assert table["q_value"].to_pylist() == sorted(table["q_value"].to_pylist())


def test_keys_and_values_are_one_however_they_are_spelt(trials, tmp_path):
    run = shutil.copytree(trials.run, tmp_path / "run")
    spellings = cycle([(str, str), (str, str), (str.title, str.upper), ("{} ".format, " {}\xa0".format), (str, str)])
    for file in (run / "documents").iterdir():
        table = pq.read_table(file)
        rows = [
            row | {"metadata": [(spell_key(key), spell_value(value)) for key, value in row["metadata"]]}
            for row, (spell_key, spell_value) in zip(table.to_pylist(), spellings, strict=False)
        ]
        pq.write_table(pa.Table.from_pylist(rows, table.schema), file)
    for by, where in [("Region", None), ("pronoun", ["REGION=North", "region=north"]), ("region", "Region=NORTH")]:
        assert open_run(run).compare(by, where=where) == open_run(trials.run).compare(by, where=where)
        assert len(open_run(run).compare(by, where=where))


def test_overlapping_ranges_narrow_to_their_union_and_cannot_be_compared(trials):
    run, ranges = open_run(trials.run), ["year=1850..1870", "year=1860..1880"]
    assert run.compare("region", where=ranges) == run.compare("region", where="year=1850..1880")
    with pytest.raises(InputError, match=r"year=1850\.\.1870 and year=1860\.\.1880 overlap: both have 1860"):
        run.compare("year", where=ranges)


def test_groups_that_span_files_are_added_up_once_and_then_let_go(trials, monkeypatch):
    folder = Folder.at(trials.run)
    whole, files = compare(folder, "region", where={}, actor=None, top=None, examples=0), partitions(folder, "events")
    facet, items = Facets(folder)["region"], {}
    twice = comparison.contrast(folder, [*files, files[0]], facet, Selection())
    monkeypatch.setattr(comparison, "_MOST_HELD", 0)
    assert len(list(comparison._tallies(folder, files, facet, Selection(), items))) == len(files) > 1
    assert comparison.contrast(folder, [*files, files[0]], facet, Selection()) == twice
    assert compare(folder, "region", where={}, actor=None, top=None, examples=0) == whole
