"""Maps and sums on a real cluster."""

import os
import time
from functools import partial
from operator import add

import pyarrow as pa
import pytest
from distributed import Client, LocalCluster

from dcse_dist import DcseError
from dcse_dist.runtime.executor.cluster import Cluster
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.executor.posting import posted
from dcse_dist.runtime.executor.sums import add_up
from dcse_dist.runtime.progress import Progress
from dcse_dist.runtime.store.folder import Folder


@pytest.fixture(scope="module")
def cluster():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as local, Client(local) as client:
        (cluster := Cluster(client, 120, print)).wait_for_workers(2)
        yield cluster


def bracket(first, second):
    return f"({first} {second})"


def test_too_few_workers_are_an_error(cluster, monkeypatch):
    monkeypatch.setattr(cluster, "timeout", 0)
    with pytest.raises(DcseError, match=r"only \d of 3 workers came"):
        cluster.wait_for_workers(3)


def test_the_tree_halves_its_items():
    assert add_up(str, range(5), bracket) == "(((0 1) 2) (3 4))"


@pytest.mark.parametrize("threads", [1, 2, 7, 1000])
def test_any_cluster_adds_in_the_same_tree(cluster, threads, monkeypatch):
    monkeypatch.setattr("dcse_dist.runtime.executor.watch.Watch.threads", threads)
    for count in (1, 2, 3, 5, 8, 37):
        shares = []
        assert cluster.reduce(str, range(count), bracket, str.upper, shares.append) == add_up(
            str, range(count), bracket
        )
        assert sum(shares) < 1.001


@pytest.mark.parametrize("count", [0, 1, 7, 8, 9, 50])
def test_a_bag_gives_each_item_its_own_result(cluster, count):
    items = [(str, number) for number in range(count)]  # which Dask would take for tasks
    executor = Executor(cluster=cluster)
    assert executor.map(None, repr, items) == executor.gather("items", repr, items) == list(map(repr, items))


def test_equal_bags_do_not_share_results(cluster):
    def fresh(_):
        return os.urandom(8)

    first = cluster.map(fresh, range(4))
    results = [next(first), *cluster.map(fresh, range(4)), *first]
    assert len({result for _, result in results}) == 8


def test_the_cpu_time_of_every_task_is_counted(cluster):
    def spin(_):
        began = time.thread_time()
        while (spent := time.thread_time() - began) < 0.01:
            pass
        return spent

    executor = Executor(cluster=cluster)
    for work in (lambda: sum(executor.map(None, spin, range(20))), lambda: executor.reduce(spin, range(20), add)):
        before = executor.cpu_seconds()["tasks"]
        assert work() <= executor.cpu_seconds()["tasks"] - before


def test_arrays_arrive_aligned(cluster):
    def part(number):
        return [pa.array(range(number + 1), kind) for kind in (pa.int8(), pa.int64(), pa.int8(), pa.int64())]

    def checked(first, second):
        assert not any(array.buffers()[1].address % 8 for array in first + second)
        return first + second

    assert len(checked(cluster.reduce(part, range(40), checked), [])) == 160


def test_a_message_from_any_part_ends_the_sum(cluster):
    def refuse(number):
        if number == 11:
            raise DcseError("part 11 is damaged")
        return number

    with pytest.raises(DcseError, match="part 11"):
        cluster.reduce(refuse, range(20), add)


def test_the_parts_that_die_with_a_worker_are_made_again(cluster, tmp_path):
    def die_once(number):
        if number == 30 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return number

    assert cluster.reduce(die_once, range(40), add) == 780
    assert (tmp_path / "died").exists()


def test_a_worker_gets_a_large_function_once(cluster, tmp_path):
    class Large:
        def __getstate__(self):
            return bytes(100_000)

        def __setstate__(self, state):
            with (tmp_path / "arrivals").open("a") as arrivals:
                print(os.getpid(), file=arrivals)

        def __call__(self, number):
            return -number

    executor = Executor(Progress(quiet=True), cluster, Folder.at(tmp_path))
    assert executor.map("numbers", Large(), range(30)) == [-number for number in range(30)]
    arrivals = (tmp_path / "arrivals").read_text().split()
    assert len(arrivals) == len(set(arrivals))
    assert not list(tmp_path.glob("work/tmp/*"))


def test_a_function_that_was_changed_in_the_run_folder_is_not_run(tmp_path):
    with posted(Folder.at(tmp_path), partial(add, bytes(100_000))) as function:
        (file,) = tmp_path.glob("work/tmp/*")
        file.write_bytes(file.read_bytes().replace(b"add", b"sub"))
        with pytest.raises(DcseError, match="checksum"):
            function(b"")
