"""Signals to real processes, at known moments. Each run ends in the tables of an undisturbed one."""

import json
import os
from collections import Counter

import pytest

from tests.corpora import differences
from tests.pipeline.processes import CTRL_C, KILL, TERM, stop, wait_until

# A moment within each stage, with some of its work done and some not: the arguments of `Trap.hold`.
MOMENTS = {
    "read": ("write .*/documents/", "receipts/read/.*-00000"),
    "parse": ("write .*/parses/", "receipts/parse/"),
    "pair": ("write .*/receipts/pair/", "receipts/pair/"),
    "fit": ("read .*/work/fit/shard", "work/chain/.*2.npz"),
    "evaluate": ("write .*/extractions/train", ""),
    "report": ("write .*/run/rules/", ""),
}


def done_twice(trap, run):
    commits = Counter(name for name in trap.written(run) if name.startswith(("work/receipts/", "work/chain/")))
    assert len(commits) > 20
    return [name for name, count in commits.items() if count > 1]


@pytest.mark.parametrize(
    "stops",
    [
        pytest.param({"parse": CTRL_C, "fit": KILL}, id="mixed"),
        pytest.param(dict.fromkeys(MOMENTS, KILL), id="sudden", marks=pytest.mark.slow),
        pytest.param(dict(zip(MOMENTS, 3 * [CTRL_C, TERM], strict=True)), id="orderly", marks=pytest.mark.slow),
    ],
)
def test_a_stopped_coordinator_resumes_and_leaves_no_process(launcher, trap, corpus, model, reference, tmp_path, stops):
    command = ("run", corpus.folder, *model, "-o", tmp_path / "run", "--workers", "1")
    for stage, number in stops.items():
        trap.hold(*MOMENTS[stage])
        coordinator = launcher.dcse(*command)
        wait_until(trap.held, coordinator)
        stop(coordinator, number)
    trap.release()
    launcher.dcse(*command).succeed()
    assert differences(tmp_path / "run", reference) == []
    assert done_twice(trap, tmp_path / "run") == []
    assert not list((tmp_path / "run/work/tmp").iterdir())


@pytest.mark.slow
def test_ctrl_c_while_the_workers_start_is_as_quiet(launcher, corpus, model, tmp_path):
    coordinator = launcher.dcse("run", corpus.folder, *model, "-o", tmp_path / "run", "--workers", "1")
    wait_until(coordinator.workers, coordinator)
    stop(coordinator, CTRL_C)


@pytest.mark.slow
@pytest.mark.parametrize("kills", [("one", "all", "one"), ("all", "one", "all")], ids="-".join)
def test_killed_local_workers_are_replaced(launcher, trap, corpus, model, reference, tmp_path, kills):
    trap.hold(*MOMENTS["parse"])
    coordinator = launcher.dcse("run", corpus.folder, *model, "-o", tmp_path / "run", "--workers", "2")
    for whom, following in zip(kills, ("fit", "evaluate", None), strict=True):
        busy = wait_until(trap.held, coordinator)[0]
        for pid in [worker.pid for worker in coordinator.workers()] if whom == "all" else [busy]:
            os.kill(pid, KILL)
        trap.hold(*MOMENTS[following]) if following else trap.release()
    coordinator.succeed()
    assert differences(tmp_path / "run", reference) == []


@pytest.mark.slow
def test_a_live_run_shows_its_progress_and_refuses_a_second_coordinator(
    run, dcse, launcher, cluster, corpus, model, reference, tmp_path
):
    folder = tmp_path / "run"
    cluster.trap.hold(f"write {folder}/parses/", f"{folder}/work/receipts/parse/")
    try:
        first = launcher.dcse("run", corpus.folder, *model, "-o", folder, "--scheduler-file", cluster.file)
        wait_until(cluster.trap.held, first)

        def estimating():
            running = json.loads(dcse("status", folder, "--json"))["running"]
            return running["stage"] == "parse" and running.get("seconds_left") and running

        assert 0 < wait_until(estimating, first)["done"] < 1
        shown = dcse("status", folder)
        assert f"Running as process {first.pid}" in shown and "left" in shown and "read      finished" in shown
        assert f"process {first.pid}" in run(corpus.folder, "-o", folder, status=2)
        first.end()
        assert "Not running" in dcse("status", folder)
    finally:
        cluster.trap.release()
    run(corpus.folder, "-o", folder)
    assert differences(folder, reference) == []
