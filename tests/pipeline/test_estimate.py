"""What `--dry-run` says that a job will cost. Its clock counts work here, so no test depends on the machine."""

import json
import re
import shutil
from dataclasses import replace

import pytest

from dcse_dist.pipeline.stages import pair
from dcse_dist.settings import STAGES
from tests.pipeline.folders import recorded

TALE = "The king was old. He mounted his horse and rode off, and then he fell ill. "  # 16 words


@pytest.fixture
def plan_alone(monkeypatch):
    """Here a dry run does take its samples, but small ones."""
    monkeypatch.setattr("dcse_dist.pipeline.estimate._LARGE_SAMPLE", 0.03)


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book.txt").write_text("".join(f"Part {number}.\n\n{TALE * 3}\n\n" for number in range(20_000)))
    return tmp_path / "book.txt"


@pytest.fixture
def dry_run(run, tmp_path):
    return lambda *arguments: run(*arguments, "-o", tmp_path / "new", "--dry-run")


def amount(printed, what):
    return int(re.search(rf"([\d,]+) {what}", printed.partition("An estimate")[2])[1].replace(",", ""))


def seconds(printed):
    """By the rows of the table."""
    rows = re.findall(r"^  (in all|\w+) +((?:[\d.]+ (?:s|min|h) )+)", printed, re.MULTILINE)
    units = {"s": 1, "min": 60, "h": 3600}
    return {name: sum(float(n) * units[unit] for n, unit in re.findall(r"(\S+) (\S+)", time)) for name, time in rows}


def test_a_new_job_gets_time_memory_and_disk_and_nothing_is_written(dry_run, corpus, reference, tmp_path):
    printed = dry_run(corpus.folder, "--scheduler-file", tmp_path / "none.json")
    assert list(seconds(printed)) == [*STAGES, "in all"] and "on 100 workers" in printed
    assert amount(printed, "pairs") == pytest.approx(recorded(reference, "pair")["counts"]["pairs"], rel=0.05)
    disk = sum(file.stat().st_size for file in reference.rglob("*") if file.is_file())
    assert int(re.search(r"in all .* (\d+) MB", printed)[1]) * 1e6 == pytest.approx(disk, rel=0.5)
    assert re.search(r"[\d.]+ [MG]B of memory for this process, and [\d.]+ GB for each worker", printed)
    assert not (tmp_path / "new").exists()


@pytest.mark.slow
def test_a_book_is_sampled_and_the_cost_of_starting_is_not_scaled(dry_run, book, monkeypatch):
    clock, sampled, pair_up = [0.0], [], pair.STAGE.function

    def costly(context):
        """It takes 100 s to start, and 1 s for every 600 tokens, which are 500 words."""
        sampled.append(context.inputs["parse"].counts["words"])
        clock[0] += 100 + sampled[-1] / 600
        return pair_up(context)

    monkeypatch.setattr(pair, "STAGE", replace(pair.STAGE, function=costly))
    monkeypatch.setattr("dcse_dist.pipeline.estimate._cpu_seconds", lambda: clock[0])
    printed = dry_run(book, "--until", "pair", "--workers", "4")
    assert (amount(printed, "documents"), amount(printed, "words")) == (1, 1_000_000)
    assert list(seconds(printed)) == ["read", "parse", "pair", "in all"]
    assert seconds(printed)["pair"] == pytest.approx(100 + 2000 / 4, rel=0.1) and sum(sampled) < 10_000


def test_the_estimate_follows_the_settings(dry_run, corpus):
    def pairs(*options):
        return amount(dry_run(corpus.folder, "--until", "pair", *options), "pairs")

    assert pairs("--max-documents", "50") == 50 * 42
    assert pairs("--max-documents", "50", "--max-gap", "0") == 50 * 15


def test_a_table_of_pairs_has_a_pair_a_row(dry_run, tmp_path):
    rows = (json.dumps({"a": [f"a{number}"], "b": ["b"]}) + "\n" for number in range(340))
    (tmp_path / "pairs.jsonl").write_text("".join(rows))
    printed = dry_run(tmp_path / "pairs.jsonl", "--pair-columns", "a,b", "--items", "sets", "--until", "pair")
    assert amount(printed, "pairs") == 340


def test_finished_stages_cost_nothing(run, dry_run, corpus, finished):
    assert "estimate" not in run(corpus.folder, "-o", finished, "--dry-run")
    assert list(seconds(dry_run("--from", finished, "--max-gap", "1", "--until", "pair"))) == ["pair", "in all"]


def test_input_that_cannot_be_sampled_leaves_the_plan_and_says_why(run, dry_run, corpus, tmp_path):
    (tmp_path / "tales.jsonl").write_text(json.dumps({"text": TALE}))
    printed = dry_run(tmp_path / "tales.jsonl", "--text-column", "body")
    assert printed.startswith("read      run") and re.search(r"No estimate: .*tales\.jsonl.*body", printed)
    (tmp_path / "empty.txt").touch()
    assert "No estimate: no documents" in dry_run(tmp_path / "empty.txt")
    inputs = shutil.copytree(corpus.folder, tmp_path / "inputs")
    run(inputs, "-o", tmp_path / "old", "--until", "parse")
    shutil.rmtree(inputs)
    assert re.search(r"No estimate: .*stories-0\.conllu", dry_run("--from", tmp_path / "old"))
