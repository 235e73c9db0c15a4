import gzip
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from dcse_dist import InputError
from tests.items.logs import clinic, paired, write_csv

ROWS = [
    ("NA", "pay", "2024-01-20 10:00:00"),
    ("7", "order", "2024-01-02 08:00:00"),
    ("NA", "order", "2024-01-20 09:30:00"),
    ("NA", "ship", "2024-02-01 10:00:00"),
    ("7", "cancel", "2024-01-02 08:00:30"),
]
PAIRS = [("7", "order", "cancel", 30), ("NA", "order", "pay", 1800), ("NA", "pay", "ship", 12 * 86_400)]
HEADER = "case,activity,timestamp"


def log(tmp_path, rows=ROWS, header=HEADER):
    (path := tmp_path / "log.csv").write_text("\n".join([header, *map(",".join, rows)]))
    return path


def pairs_of(path, **settings):
    rows = pq.read_table(f"{paired(path, **settings).location}/pairs").to_pylist()
    return sorted(
        (row["protagonist"], *(" ".join(row[f"{side}_labels"][1:]) for side in "xy"), row["wait"]) for row in rows
    )


def test_unsorted_rows_become_each_case_s_pairs_with_their_waits(tmp_path):
    assert pairs_of(log(tmp_path)) == PAIRS


def test_max_gap_and_max_wait_bound_a_pair(tmp_path):
    assert pairs_of(log(tmp_path), max_gap=1) == sorted([*PAIRS, ("NA", "order", "ship", 12 * 86_400 + 1800)])
    assert pairs_of(log(tmp_path), max_gap=1, max_wait="30m", overwrite=True) == PAIRS[:2]


@pytest.mark.parametrize(
    "times",
    [
        "2024-01-20T11:00+01:00|2024-01-02T08:00:00Z|2024-01-20 04:30:00 -0500|1 Feb 2024 11:00 CET|2024/01/02 09:00:30 GMT+1",  # noqa: E501
        "20/01/2024 10:00|2/1/2024 08:00|20/01/2024 09:30|01/02/2024 10:00|02/01/2024 08:00:30",
        "1/20/24 10:00 AM|1/2/24 8:00 AM|1/20/24 9:30 AM|2/1/24 10:00 AM|1/2/24 8:00:30 AM",
        "1705744800000|1704182400000|1705743000000|1706781600000|1704182430000",
        "45311.416667|45293.333333|45311.395833|45323.416667|45293.333681",
    ],
)
def test_times_are_read_however_they_are_spelt(tmp_path, times):
    assert (
        pairs_of(log(tmp_path, [(*row[:2], time) for row, time in zip(ROWS, times.split("|"), strict=True)])) == PAIRS
    )


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (["01/02/2024", "03/04/2024"], r'line 2 \("01/02/2024"\) could have its day or its month first'),
        (["13/02/2024", "02/13/2024"], "day first.*line 2.*month first.*line 3"),
        (["2024-01-01 10:00+01:00", "2024-01-01 11:00"], "with a zone.*line 2.*without a zone.*line 3"),
        (["10:00", "11:00"], 'line 2: "10:00" is not a time'),
        (["2024-01-01", "2024-01-01"], "no case has rows at two different times"),
    ],
)
def test_times_that_give_no_order_are_refused_with_the_cause(tmp_path, times, cause):
    with pytest.raises(InputError, match=cause):
        paired(log(tmp_path, [("1", name, time) for name, time in zip("ab", times, strict=True)]))


def test_columns_are_found_by_their_usual_names_or_asked_for(tmp_path):
    assert pairs_of(log(tmp_path, header="Export of orders,,\ncase:concept:name,concept:name,time:timestamp")) == PAIRS
    split = [(case, activity, *time.split()) for case, activity, time in ROWS]
    assert pairs_of(log(tmp_path, split, "Case ID,Activity,Date,Time"), overwrite=True) == PAIRS
    with pytest.raises(InputError, match=r'no column "case".*"who".*--case-column'):
        paired(path := log(tmp_path, header="who,what,when"), overwrite=True)
    assert pairs_of(path, case_column="who", activity_column="what", time_column="when", overwrite=True) == PAIRS


def test_every_format_gives_the_same_pairs(tmp_path):
    records = [dict(zip(HEADER.split(","), row, strict=True)) for row in ROWS]
    table = pa.Table.from_pylist(records)
    pq.write_table(table.set_column(2, "timestamp", table[2].cast(pa.timestamp("ns"))), tmp_path / "log.parquet")
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    with xlsxwriter.Workbook(tmp_path / "log.xlsx") as book:
        book.add_worksheet().add_table(0, 0, 5, 2, {"data": ROWS, "columns": [{"header": n} for n in records[0]]})
    event = '<event><string key="concept:name" value="{1}"/><date key="time:timestamp" value="{2}Z"/></event>'
    traces = (f'<trace><string key="concept:name" value="{row[0]}"/>{event.format(*row)}</trace>' for row in ROWS)
    xes = f'<?xml version="1.0"?><log xmlns="http://www.xes-standard.org/">{"".join(traces)}</log>'
    (tmp_path / "log.xes.gz").write_bytes(gzip.compress(xes.encode()))
    with zipfile.ZipFile(tmp_path / "log.zip", "w") as archive:
        archive.writestr("log.xes", xes)
    for path in list(tmp_path.iterdir()):
        assert pairs_of(path) == PAIRS, path.name
    (tmp_path / "cut.xes").write_text(xes[:-30])
    with pytest.raises(InputError, match=r"cut\.xes: the XES is truncated"):
        paired(tmp_path / "cut.xes")


def test_rows_of_one_time_are_one_set(tmp_path):
    rows = [("1", item, f"2024-01-0{day}") for day, basket in enumerate(["cab", "bdd"], 1) for item in basket]
    assert pairs_of(log(tmp_path, rows)) == [("1", "a b c", "b d", 86_400)]


def test_a_set_is_cut_to_what_a_mask_holds(tmp_path):
    rows = [("1", f"item {item}", "2024-01-01") for item in range(100)] + [("1", "item 99", "2024-01-02")]
    (pair,) = paired(log(tmp_path, rows)).table("pairs").to_pylist()
    assert len(pair["x_labels"]) == 64
    assert "item 99" in pair["x_labels"]


def test_an_activity_counts_when_it_ends_and_keeps_what_its_start_said(tmp_path):
    steps = ["a,1,start,Ann", "b,2,schedule,", "b,3,START,", "a,4,complete,", "a,5,start,", "a,6,COMPLETE,Bo"]
    run = paired(log(tmp_path, [("1", step) for step in steps], f"{HEADER},lifecycle:transition,by"))
    told = [(row["activity"], "by=Ann" in row["text"]) for row in run.table("events").to_pylist()]
    assert told == [("b", False), ("a", True), ("a", False)]


def test_rows_that_lack_a_part_are_accounted_for(tmp_path):
    path = log(tmp_path, [*ROWS, ("", "pay", "2024-01-01"), ("7", "", "2024-01-01"), ("7", "pay", "soon"), ROWS[0]])
    assert pairs_of(path) == PAIRS
    reasons = {row["location"]: row["reason"][:21] for row in paired(path).table("rejected").to_pylist()}
    assert reasons == {"line 8": "the activity is empty", "line 9": '"soon" is not a time '}


def test_numbers_fall_into_thirds_and_what_tells_nothing_is_no_part(tmp_path):
    rows = clinic(90)
    for number, row in enumerate(rows):
        row |= {"note": f"text {number}", "site": "main", "user id": number % 7, "Variant": number % 2}
        row["CRP"] = row["CRP"] and f"{int(row['case'][1:]) * 20:,}.5" if row["activity"] == "CRP" else "NA"
    run = paired(write_csv(tmp_path / "log.csv", rows))
    labels = {label for own in run.table("events")["labels"].to_pylist() for label in own if "(" in label}
    assert labels == {
        *("(low)", "(medium)", "(high)", "(ward=north)", "(ward=south)", "(nurse=Ann)", "(nurse=Bo)", "(nurse=Cy)"),
        *(f"(user id={number})" for number in range(7)),
    }
    high = [row for row in run.table("attributes").to_pylist() if row["label"] == "(high)"]
    assert [(row["activity"], row["low_up_to"], row["high_above"], row["support"]) for row in high] == [
        ("CRP", 590, 1190, 30)
    ]
    assert dict(run.table("documents")["metadata"][0].as_py()).keys() == {"ward", "site", "CRP"}


def test_cases_spread_over_files_and_buckets_give_the_same_pairs(tmp_path, monkeypatch):
    rows = [{name: row[name] for name in HEADER.split(",")} for row in clinic(40)]
    whole = pairs_of(write_csv(tmp_path / "log.csv", rows))
    monkeypatch.setattr("dcse_dist.pipeline.stages.log.BUCKET_ROWS", 25)
    monkeypatch.setattr("dcse_dist.corpus.logs.rows.BLOCK_ROWS", 12)
    (folder := tmp_path / "months").mkdir()
    for part in (0, 1):
        write_csv(folder / f"{part}.csv", rows[::-1][part::2])
    assert pairs_of(folder) == whole
