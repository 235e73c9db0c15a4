"""Signals at random moments. CHAOS_RUNS=6 makes it six runs of up to ten blows each."""

import json
import os
import random
import time
from contextlib import suppress

import pytest

from dcse_dist.settings import STAGES
from tests.corpora import differences
from tests.pipeline.processes import CTRL_C, KILL, TERM, stop, wait_until

pytestmark = pytest.mark.slow


def progress(run):
    """A delay from the start alone would mostly hit Python's imports."""
    return len(list(run.glob("work/receipts/*/*")))


@pytest.mark.parametrize("seed", range(int(os.environ.get("CHAOS_RUNS", 1))))
def test_blows_at_random_moments_change_no_table(launcher, corpus, model, reference, tmp_path, seed):
    rng, run = random.Random(seed), tmp_path / "run"
    command = ("run", corpus.folder, *model, "-o", run, "--workers", "2")
    sizes = [len(list(reference.glob(f"work/receipts/{stage}/*"))) for stage in STAGES]
    stages = rng.choices(range(len(STAGES) - 1), k=10 if "CHAOS_RUNS" in os.environ else 3)
    coordinator, blows = launcher.dcse(*command), 0
    for moment in sorted(sum(sizes[:stage]) + rng.randrange(sizes[stage]) for stage in stages):
        wait_until(lambda: "Running in" in coordinator.log and progress(run) >= moment, coordinator)  # noqa: B023
        time.sleep(rng.uniform(0, 0.1))
        if "report" in json.loads((run / "run.json").read_text())["stages"]:
            break
        blow, blows = rng.choice(["a worker", "all workers", KILL, TERM, CTRL_C]), blows + 1
        if isinstance(blow, str):
            for worker in coordinator.workers()[: 1 if blow == "a worker" else None]:
                with suppress(ProcessLookupError):
                    os.kill(worker.pid, KILL)
        else:
            stop(coordinator, blow)
            coordinator = launcher.dcse(*command)
    coordinator.succeed()
    assert blows and differences(run, reference) == []
