"""dcse score."""

import os
import uuid
from argparse import Namespace
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq

from dcse_dist.cli.arguments import chosen_settings
from dcse_dist.cli.terminal import printable
from dcse_dist.corpus.read import read_pair_table
from dcse_dist.errors import DcseError, InputError
from dcse_dist.results.new_pairs import OK, put_beside, score_rows
from dcse_dist.results.saved import SavedModel
from dcse_dist.runtime.progress import Progress
from dcse_dist.runtime.store.atomic import write_whole
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.locations import open_location
from dcse_dist.settings import resolve


def main(arguments: Namespace) -> None:
    settings, progress = resolve(chosen_settings(arguments)), Progress()
    left, right = settings.pair_columns or ("x", "y")
    _check_output(arguments.output, arguments.pairs, arguments.overwrite)
    saved = SavedModel.open(Folder.at(arguments.run), arguments.vectors, progress.log)
    table, rows = read_pair_table(arguments.pairs, (left, right), saved.kind.clean_cell)
    scores = score_rows(saved, rows, settings, None, progress)
    pq.write_table(put_beside(table, scores, progress.log), sink := pa.BufferOutputStream(), compression="zstd")
    _write(arguments.output, sink.getvalue(), arguments.output)
    statuses = Counter(scores["status"].to_pylist())
    print(f"Scored {statuses.pop(OK, 0):,} of {len(rows):,} pairs into {arguments.output}")
    for reason, count in statuses.most_common(5):
        print(f"{count:>9,} not scored: {printable(reason)}")


def _check_output(output: str, pairs: str, overwrite: bool) -> None:
    """Before the work, which may take hours."""
    (filesystem, path), (_, source) = open_location(output), open_location(pairs)
    if not path.lower().endswith((".parquet", ".pq")):
        raise InputError(f"{output}: the scores are written as Parquet, so give a name that ends in .parquet")
    if path == source or (os.path.exists(path) and os.path.exists(source) and os.path.samefile(path, source)):
        raise InputError(f"{output} is the input, which is never written over. Give another name with -o.")
    found = Folder.at(output).kind()
    if found == "directory":
        raise InputError(f"{output} is a folder; -o names a file")
    if found and not overwrite:
        raise InputError(f"{output} exists. Add --overwrite to replace it.")
    probe = f"{output}.{uuid.uuid4().hex[:8]}"
    _write(probe, b"", output)
    filesystem.rm_file(open_location(probe)[1])


def _write(location: str, data: bytes | pa.Buffer, output: str) -> None:
    try:
        write_whole(location, data)
    except OSError as error:
        raise DcseError(f"cannot write {output}: {error.strerror or error}") from None
