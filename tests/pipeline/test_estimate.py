"""What `--dry-run` says that a job will cost."""

import json
import re
import shutil

import pytest

from dcse_dist.corpus import chunks
from dcse_dist.pipeline.costs import Work
from dcse_dist.pipeline.sizing import SERIAL, seconds_by_limit
from dcse_dist.settings import STAGES

TALE = "The king was old. He mounted his horse and rode off, and then he fell ill. "  # 16 words, 2 subjects


@pytest.fixture
def plan_alone():
    """Here a dry run does take its sample."""


@pytest.fixture
def tales(tmp_path):
    path = tmp_path / "tales.jsonl"
    path.write_text("".join(json.dumps({"text": TALE * 50}) + "\n" for _ in range(1000)))
    return path


@pytest.fixture
def dry_run(dcse, tmp_path):
    return lambda *arguments: dcse("run", *arguments, "-o", tmp_path / "new", "--dry-run")


def amounts(printed):
    found = re.search(r"about (\S+) documents, (\S+) tokens and (\S+) pairs", printed).groups()
    return [int(number.replace(",", "")) for number in found]


def seconds(printed):
    """By the rows of the table."""
    rows = re.findall(r"^  (in all|\w+) +((?:[\d.]+ (?:s|min|h) )+)", printed, re.MULTILINE)
    units = {"s": 1, "min": 60, "h": 3600}
    return {name: sum(float(n) * units[unit] for n, unit in re.findall(r"(\S+) (\S+)", time)) for name, time in rows}


def test_a_new_job_gets_time_memory_and_disk_and_nothing_is_written(dry_run, tales, tmp_path):
    printed = dry_run(tales, "--workers", "2")
    assert amounts(printed) == [1000, 960_000, 470_000]
    assert list(seconds(printed)) == [*STAGES, "in all"]
    assert re.search(r"in all +\d+ min +\d+ MB", printed)
    assert re.search(r"Allow [\d.]+ GB of memory for this process, and [\d.]+ GB for each worker", printed)
    assert "estimate" in printed and not (tmp_path / "new").exists()


def test_the_estimate_follows_the_settings(dry_run, tales):
    def times(*options):
        return seconds(dry_run(tales, "--workers", "1", *options))

    plain = times()
    assert list(times("--until", "pair")) == ["read", "parse", "pair", "in all"]
    assert times("--parser", "stanza")["parse"] > 10 * plain["parse"]
    assert times("--train-pairs", "10000")["fit"] < 0.6 * plain["fit"]
    assert times("--workers", "4")["pair"] == pytest.approx(plain["pair"] / 4, rel=0.1)
    assert amounts(dry_run(tales, "--max-documents", "100")) == [100, 96_000, 47_000]
    assert amounts(dry_run(tales, "--max-distance", "any"))[2] > 470_000 > amounts(dry_run(tales, "--max-gap", "0"))[2]


def test_a_scheduler_is_not_asked(dry_run, tales, tmp_path):
    assert "on 100 workers" in dry_run(tales, "--scheduler-file", tmp_path / "none.json")


def test_a_table_of_pairs_has_a_pair_a_row(dry_run, tmp_path):
    (tmp_path / "pairs.csv").write_text("a,b\n" + "".join(f"He ate {n}.,He slept.\n" for n in range(340)))
    assert amounts(dry_run(tmp_path / "pairs.csv", "--pair-columns", "a,b"))[2] == 340


def test_parsed_input_needs_no_parser(dry_run, corpus):
    assert seconds(dry_run(corpus.folder, "--parser", "stanza"))["parse"] < 1


def test_finished_stages_cost_nothing_and_their_counts_are_used(run, corpus, finished, tmp_path):
    assert "estimate" not in run(corpus.folder, "-o", finished, "--dry-run")
    for source in ([corpus.folder, "-o", finished], ["--from", finished, "-o", tmp_path / "new"]):
        printed = run(*source, "--seed", "1", "--dry-run")
        assert list(seconds(printed)) == ["fit", "evaluate", "report", "in all"]
        assert amounts(printed)[2] == pytest.approx(pairs_of(finished), rel=0.02)


def pairs_of(run):
    return json.loads((run / "run.json").read_text())["stages"]["pair"]["counts"]["pairs"]


def test_input_that_cannot_be_sampled_leaves_the_plan_and_says_why(run, dry_run, corpus, tales, tmp_path):
    printed = dry_run(tales, "--text-column", "body")
    assert printed.startswith("read      run") and re.search(r"No estimate: .*tales\.jsonl.*body", printed)
    (tmp_path / "empty.txt").touch()
    assert "No estimate: no documents" in dry_run(tmp_path / "empty.txt")
    inputs = shutil.copytree(corpus.folder, tmp_path / "inputs")
    run(inputs, "-o", tmp_path / "old", "--until", "parse")
    shutil.rmtree(inputs)
    assert re.search(r"No estimate: .*stories-0\.conllu", dry_run("--from", tmp_path / "old"))


@pytest.mark.parametrize("characters", [1, 50_000, 3_000_000, 26_000_000, 80_000_000])
def test_the_count_of_chunks_is_that_of_cutting_them(characters):
    count, left = 0, characters
    while left > 0:
        count += 1
        left -= min(chunks.CHUNK_CHARACTERS, chunks.FIRST_CHUNK_CHARACTERS * count)
    assert count <= chunks.chunk_count(characters) <= count + 1


@pytest.mark.parametrize(
    ("work", "cores", "expected"),
    [
        (Work(1, 500, 1000, 0, 0, serial=3), 100, {"cores": 10, SERIAL: 3}),
        (Work(1, 20, 1000, 0, 0), 100, {"too few tasks": 50, SERIAL: 0}),
        (Work(2, 10_000, 1000, 0, 0), 100, {"the scheduler": 50, SERIAL: 0}),
        (Work(1, 500, 1000, 2e11, 0), 100, {"the file system's bytes": 20, SERIAL: 0}),
        (Work(1, 500, 1000, 2e11, 6e5), 100, {"the file system's operations": 30, SERIAL: 0}),
        # 1,024 branches and 341 tasks above them, in five levels.
        (Work(3, 10**6, 0, 0, 0, is_sum=True), 10_000, {"the scheduler": 10.24, SERIAL: 0.75}),
    ],
)
def test_a_step_lasts_as_long_as_its_scarcest_need(work, cores, expected):
    assert seconds_by_limit([work], cores) == pytest.approx(expected)
