"""dcse score."""

from argparse import Namespace
from collections import Counter

from dcse_dist.cli.arguments import chosen_settings
from dcse_dist.cli.terminal import printable
from dcse_dist.corpus.tables.pair_table import read_pair_table
from dcse_dist.results.files.destination import file_writer
from dcse_dist.results.files.provenance import provenance
from dcse_dist.results.files.sheets import SHEETS
from dcse_dist.results.new_pairs import OK, put_beside, score_rows
from dcse_dist.results.saved import SavedModel
from dcse_dist.runtime.progress import Progress
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.settings import resolve

_PARQUET = dict.fromkeys((".parquet", ".pq"), SHEETS[".parquet"])


def main(arguments: Namespace) -> None:
    settings, progress = resolve(chosen_settings(arguments)), Progress()
    left, right = settings.pair_columns or ("x", "y")
    folder = Folder.at(arguments.run)
    target = Folder.at(arguments.output)
    write = file_writer(
        target, _PARQUET, arguments.overwrite, folder, provenance(folder, "dcse score"), [arguments.pairs]
    )
    saved = SavedModel.open(folder, arguments.vectors, progress.log)
    table, rows = read_pair_table(arguments.pairs, (left, right), saved.kind.clean_cell)
    scores = score_rows(saved, rows, settings, None, progress)
    write(put_beside(table, scores, progress.log))
    statuses = Counter(scores["status"].to_pylist())
    print(f"Scored {statuses.pop(OK, 0):,} of {len(rows):,} pairs into {arguments.output}")
    for reason, count in statuses.most_common(5):
        print(f"{count:>9,} not scored: {printable(reason)}")
