import numpy as np
import pyarrow as pa
import pytest

from dcse_dist.runtime.executor.exchange import Exchange
from dcse_dist.runtime.executor.steps import Steps, TaskFiles
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.partitions import Store


@pytest.mark.parametrize(("senders", "buckets"), [(1, 1), (16, 5), (17, 1), (17, 17), (26, 37), (50, 7), (100, 100)])
def test_a_bucket_gets_its_rows_in_the_order_of_the_senders(senders, buckets, monkeypatch):
    rng, steps = np.random.default_rng(senders), Steps(Store.in_memory(), "report")
    sent = [rng.integers(0, 2**64, rng.integers(40), np.uint64) for _ in range(senders)]
    exchange = Exchange(steps.store.folder, "work/rows", senders, buckets)
    reads, read_group = [], Folder.read_group
    monkeypatch.setattr(Folder, "read_group", lambda *arguments: reads.append(1) or read_group(*arguments))
    steps.each("send", lambda n: TaskFiles(exchange.send(n, pa.table({"hash": sent[n]}), sent[n])), senders, [exchange])
    for bucket in range(buckets):
        wanted = [{"hash": value} for values in sent for value in values.tolist() if value % buckets == bucket]
        assert pa.concat_tables(exchange.receive(bucket)).to_pylist() == wanted
    assert senders < 100 or len(reads) == 2 * 100 * 10
