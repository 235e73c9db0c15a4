"""Sending rows from every task of one step to any task, or *bucket*, of the next, by way of files.

With n of each, reading from every sender would take n * n reads. So among many senders, rows pass a relay,
which takes a region of the buckets from a block of the senders. That makes 2 n sqrt(n) reads.
Dask's shuffle of a bag does the same in the workers' memory, which a workstation lacks, and cannot resume.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from dcse_dist.runtime.store.folder import Folder, grouped_parquet_bytes

MOST_DIRECT_SENDERS = 16
_BUCKET = "bucket"


@dataclass(frozen=True)
class Exchange:
    """A bucket gets its rows in the order of the senders, with or without relays."""

    folder: Folder
    prefix: str  # of its files
    senders: int
    buckets: int

    def send(self, sender: int, rows: pa.Table, hashes: np.ndarray) -> dict[str, bytes | pa.Buffer]:
        """The sender's file."""
        buckets = (hashes.astype(np.uint64) % np.uint64(self.buckets)).astype(np.uint16)
        if not self.relays:
            return {self._sent(sender): in_buckets(self.buckets, rows, buckets)}
        rows = rows.append_column(_BUCKET, [buckets])
        return {self._sent(sender): in_buckets(self._regions, rows, buckets // self._width)}

    def receive(self, bucket: int) -> list[pa.Table]:
        if not self.relays:
            return [self.folder.read_group(self._sent(sender), bucket) for sender in range(self.senders)]
        region, place = divmod(bucket, self._width)
        return [self.folder.read_group(self._relayed(n), place) for n in range(region, self.relays, self._regions)]

    @property
    def relays(self) -> int:
        return 0 if self.senders <= MOST_DIRECT_SENDERS else self._regions * math.ceil(self.senders / self._block)

    def relay(self, number: int) -> dict[str, bytes | pa.Buffer]:
        block, region = divmod(number, self._regions)
        senders = range(self.senders)[block * self._block :][: self._block]
        rows = pa.concat_tables(self.folder.read_group(self._sent(sender), region) for sender in senders)
        return {self._relayed(number): in_buckets(self._width, rows.drop_columns(_BUCKET), rows[_BUCKET].to_numpy())}

    @property
    def _width(self) -> int:
        """Of a region, in buckets."""
        return math.ceil(math.sqrt(self.buckets))

    @property
    def _regions(self) -> int:
        return math.ceil(self.buckets / self._width)

    @property
    def _block(self) -> int:
        return math.ceil(math.sqrt(self.senders))

    def _sent(self, sender: int) -> str:
        return f"{self.prefix}-{sender:05}.parquet"

    def _relayed(self, number: int) -> str:
        return f"{self.prefix}-relayed-{number:05}.parquet"


def in_buckets(count: int, table: pa.Table, hashes: np.ndarray) -> pa.Buffer:
    """A file with a row group a bucket."""
    buckets = (hashes.astype(np.uint64) % np.uint64(count)).astype(np.uint16)
    order = np.argsort(buckets, kind="stable")
    table, cuts = table.take(order), np.searchsorted(buckets[order], np.arange(count + 1))
    return grouped_parquet_bytes([table.slice(start, stop - start) for start, stop in pairwise(cuts)])
