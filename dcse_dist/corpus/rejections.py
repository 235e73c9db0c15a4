"""The table of records that could not be used, and when they are too many."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

import pyarrow as pa

from dcse_dist.corpus.document import Rejected
from dcse_dist.errors import InputError
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.partitions import Output, Receipt, total_counts
from dcse_dist.runtime.store.schemas import REJECTED

MOST_REJECTED_SHARE, MOST_REJECTED_ANYWAY = 0.1, 10


def write_rejected(output: Output, stage: str, name: str, rejected: Sequence[tuple[str, Rejected]]) -> None:
    """`rejected` has each record with its source."""
    if rejected:
        rows = [{"stage": stage, "source": source, **asdict(record)} for source, record in rejected]
        output.write_table(f"rejected/{stage}-{name}.parquet", pa.Table.from_pylist(rows, REJECTED), REJECTED)
        output.counts["rejected"] = len(rows)
        output.notes["rejection"] = "{source}, {location}: {reason}".format(**rows[0]).rstrip(".")


def judge_rejections(folder: Folder, receipts: Sequence[Receipt], used: int, log: Callable[[str], None]) -> None:
    """Report the rejected records, and fail if they are too many."""
    rejected = total_counts(receipts).get("rejected", 0)
    if not rejected:
        return
    first = next(receipt.notes["rejection"] for receipt in receipts if "rejection" in receipt.notes)
    message = (
        f"{rejected:,} of {rejected + used:,} records were rejected, first {first}. "
        f"All are listed in {folder.path('rejected')}."
    )
    if not used or rejected > max(MOST_REJECTED_ANYWAY, MOST_REJECTED_SHARE * (rejected + used)):
        raise InputError(f"too many bad records: {message}")
    log(f"Warning: {message}")
