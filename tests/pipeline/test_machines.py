"""Memory that runs out, file systems that lag, and parsers that need much."""

import json
import os
import time

import pytest
from distributed import Client, LocalCluster

from dcse_dist import DcseError
from dcse_dist.parsing.models import ParserOptions
from dcse_dist.parsing.sizing import parser_workers
from dcse_dist.pipeline.stages import parse
from dcse_dist.pipeline.stages.stage import StageContext
from dcse_dist.runtime.executor import connection
from dcse_dist.runtime.executor.cluster import Cluster
from dcse_dist.runtime.store.partitions import Receipt
from dcse_dist.runtime.store.recipes import Recipe
from tests.corpora import read_table
from tests.parsing import poison

# To a worker, a lease is absent the first two times that it opens it.
LAGGING = """
import sys
looks = []
def hook(event, arguments):
    if event == "open" and "/work/lease/" in str(arguments[0]) and len(looks) < 2:
        looks.append(arguments[0])
        raise FileNotFoundError(arguments[0])
sys.addaudithook(hook)
"""


def write_texts(path, texts):
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return path


@pytest.mark.slow
def test_a_worker_may_be_slow_to_see_the_run_folder(run, launcher, corpus, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(LAGGING)
    scheduler = launcher.scheduler()
    launcher.worker(scheduler, environment={"PYTHONPATH": f"{tmp_path}:{os.environ.get('PYTHONPATH', '')}"})
    printed = run(corpus.folder, "-o", tmp_path / "run", "--until", "read", "--scheduler", scheduler.address)
    assert "cannot see the run folder" in printed and "105 documents" in printed


@pytest.mark.slow
@pytest.mark.parametrize(("word", "reason"), [(poison.KILL_WORKER, "worker died"), (poison.EXHAUST, "MemoryError")])
def test_a_document_that_takes_all_memory_is_rejected_and_tried_again_later(launcher, tmp_path, word, reason):
    source = write_texts(tmp_path / "stories.jsonl", ["one story", f"a {word}", "another story"])
    command = ("run", source, "-o", tmp_path / "run", "--until", "parse", "--workers", "1")
    environment = poison.poison_environment(tmp_path / "poison", toy_parser=True)
    launcher.dcse(*command, environment=environment).succeed()
    (rejected,) = read_table(tmp_path / "run", "rejected").to_pylist()
    assert rejected["location"] == "line 2" and reason in rejected["reason"]
    assert len(read_table(tmp_path / "run", "parses")) == 2

    launcher.dcse(*command).succeed()  # the toy's trees, all nouns, stay; the real parser adds one
    assert read_table(tmp_path / "run", "rejected") is None
    assert [tags[0] for tags in read_table(tmp_path / "run", "parses")["upos"].to_pylist()] == ["NOUN", "DET", "NOUN"]


@pytest.mark.slow
@pytest.mark.parametrize("poll_seconds", [0.1, 100], ids=["heard in time", "faster than the poll"])
def test_restarts_for_memory_are_named(monkeypatch, poll_seconds):
    monkeypatch.setattr("dcse_dist.runtime.executor.watch.POLL_SECONDS", poll_seconds)
    monkeypatch.setattr("dcse_dist.runtime.executor.cluster.POLL_SECONDS", poll_seconds)
    monkeypatch.setattr("dcse_dist.runtime.executor.cluster._MOST_RESUBMISSIONS", 0)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}

    def swell(size):
        held = b"x" * size
        time.sleep(60)
        return len(held)

    told = []
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, memory_limit="400MB", **loopback) as local,
        Client(local) as client,
    ):
        cluster = Cluster(client, 120, told.append)
        cluster.wait_for_workers(1)
        with pytest.raises(DcseError, match=r"pass their memory limit.*--memory-limit 0"):
            list(cluster.map(swell, [500_000_000]))
    assert len(told) == 1 and "Dask keeps restarting" in told[0]


def test_local_workers_are_sized_by_the_parser(monkeypatch, tmp_path):
    monkeypatch.setattr(connection, "CPU_COUNT", 16)
    monkeypatch.setattr(connection, "MEMORY_LIMIT", 16 * 2**30)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    parsers = (ParserOptions(), ParserOptions("stanza"), ParserOptions("stanza", "neural"))
    for gpu, expected in ((False, [8, 4, 2]), (True, [8, 1, 1])):
        (tmp_path / "torch.py").write_text(f"class cuda:\n    is_available = lambda: {gpu}\n")
        assert list(map(parser_workers, parsers)) == expected


def test_a_slow_parser_gets_smaller_partitions():
    chunk = Receipt("read/a", Recipe(), {}, {"documents": 300}, {"characters": 10**6, "raw": True, "documents": ""})
    given = StageContext(None, Recipe(), {}, [], None, None)
    for options, count in (
        (ParserOptions(), 1),
        (ParserOptions("stanza"), 10),
        (ParserOptions("stanza", "neural"), 50),
    ):
        tasks = list(parse._tasks(given, chunk, options))
        assert len({task.name for task in tasks}) == count
        assert [row for task in tasks for row in task.rows] == list(range(300))


def test_text_that_is_not_english_is_named(run, tmp_path):
    source = write_texts(tmp_path / "contes.jsonl", ["Le roi ouvrit la porte. Il entra dans la salle et il mangea."])
    assert "1 of 1 documents are not English" in run(source, "-o", tmp_path / "run", status=2)
