from types import SimpleNamespace

import pytest

from dcse_dist.runtime import progress
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.store.partitions import Receipt


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def estimates(clock, ends, total):
    """The time left after each of `ends`: when a partition ended, and whether it had to be made."""
    shown, found = progress.Progress(quiet=True), []

    def finish(function, items, brief):
        for index, (clock.now, made) in enumerate(ends):
            yield index, Receipt("", "", {}, {}, {}, is_new=made)
            found.append(shown.snapshot()["seconds_left"])
        yield from ((index, None) for index in items[len(ends) :])

    Executor(shown, SimpleNamespace(map=finish)).map("documents", None, range(total))
    return found


def test_partitions_that_a_resume_skips_do_not_count_as_speed(clock):
    skipped, made = [(0.001 * n, False) for n in range(900)], [(30.0 * n, True) for n in (1, 2)]
    found = estimates(clock, skipped + made, total=1000)
    assert found[:900] == [None] * 900
    assert found[-1] == pytest.approx(98 * 30)


def test_the_time_to_load_the_model_is_forgotten(clock):
    found = estimates(clock, [(300.0 + 10 * n, True) for n in range(1, 41)], total=1000)
    assert found[-1] == pytest.approx(960 * 10)


def test_workers_that_finish_together_do_not_promise_too_much(clock):
    found = estimates(clock, [(30.0 * wave + 0.01 * n, True) for wave in (1, 2, 3) for n in range(100)], total=1000)
    # At worst the window holds a wave and a half in one wave's time. The speed within a wave would promise 1/30.
    assert all(left >= 2 / 3 * (999 - done) * 0.3 for done, left in enumerate(found))
