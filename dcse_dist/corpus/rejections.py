"""The table of records that could not be used, and when they are too many."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

import pyarrow as pa

from dcse_dist.corpus.document import Rejected, Unreadable
from dcse_dist.errors import InputError
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.partitions import Output, Receipt, total_counts
from dcse_dist.runtime.store.schemas import REJECTED

MOST_REJECTED_SHARE, MOST_REJECTED_ANYWAY = 0.1, 10
_MOST_NAMED = 5


def write_rejected(output: Output, stage: str, name: str, rejected: Sequence[tuple[str, Rejected]]) -> None:
    """`rejected` has each record with its source."""
    if rejected:
        rows = [{"stage": stage, "source": source, **asdict(record)} for source, record in rejected]
        output.write_table(f"rejected/{stage}-{name}.parquet", pa.Table.from_pylist(rows, REJECTED), REJECTED)
    for source, record in rejected:
        kind = "unreadable files" if isinstance(record, Unreadable) else "rejected"
        output.counts[kind] += 1
        if output.counts[kind] == 1:
            note = "unreadable" if isinstance(record, Unreadable) else "rejection"
            output.notes[note] = f"{source}, {record.location}: {record.reason}".rstrip(".")


def judge_unreadable(folder: Folder, receipts: Sequence[Receipt], is_allowed: bool, log: Callable[[str], None]) -> None:
    """Such a file may hold most of the corpus, so only the user can say that the run does without it."""
    if count := total_counts(receipts).get("unreadable files", 0):
        named = [receipt.notes["unreadable"] for receipt in receipts if "unreadable" in receipt.notes][:_MOST_NAMED]
        message = "\n  ".join([f"{count:,} file{'s' * (count > 1)} cannot be read, or not to the end:", *named])
        message += f"\nAll are listed in {folder.path('rejected')}."
        if not is_allowed:
            raise InputError(f"{message} Mend or remove them, or add --skip-unreadable to go on with the rest.")
        log(f"Warning: {message}")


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
