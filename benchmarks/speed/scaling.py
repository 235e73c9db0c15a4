"""Time and memory from fit to report, at one and ten million pairs, and with one and two workers.

    python -m benchmarks.speed.scaling [--resample RUN] [--million N]

The pairs are generated sentence trees, or drawn with replacement from a run's, a partition at a time.
The scratch folder needs 8 GB.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.given_pairs import SENTENCE_COLUMNS, run_on_pairs, write_pairs
from benchmarks.speed import trees
from benchmarks.speed.usage import Usage, measure
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import from_hex, mix, to_hex
from dcse_dist.runtime.store.tables import partitions, read_table
from dcse_dist.settings import Settings

Draw = Callable[[np.random.Generator], pa.Table]


def drawn(draw: Draw, size: int) -> Iterator[pa.Table]:
    """Partitions of `size` pairs in all. Each has new ids, so a document that is drawn again counts again."""
    rng = np.random.default_rng(0)
    while size:
        pairs, salt = draw(rng).slice(0, size), int(rng.integers(2**62))
        for name in ("pair_id", "group_id"):
            pairs = pairs.set_column(pairs.column_names.index(name), name, to_hex(mix(from_hex(pairs[name]), salt)))
        size -= len(pairs)
        yield pairs


def usage_of(draw: Draw, sentences: pa.Table, size: int, settings: Settings) -> dict[str, Usage]:
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch)
        return measure(partial(run_on_pairs, run, write_pairs(run, drawn(draw, size), sentences), settings), run)


def compare(draw: Draw, sentences: pa.Table, size: int, settings: Settings) -> None:
    usage_of(draw, sentences, 20_000, settings)  # compiles, and converts the vectors
    print("| pairs | workers | fit | evaluate | report | peak memory |\n|---|---|---|---|---|---|")
    fits = []
    for pairs, workers in ((size, 1), (size, 2), (10 * size, 2)):
        usage = usage_of(draw, sentences, pairs, replace(settings, workers=workers))
        times = " | ".join(f"{usage[stage].seconds:.0f} s" for stage in ("fit", "evaluate", "report"))
        print(
            f"| {pairs:,} | {workers} | {times} | {max(one.gigabytes for one in usage.values()):.1f} GB |", flush=True
        )
        fits.append(usage["fit"].seconds / pairs)
    print(f"\nThe fit is {fits[0] / fits[1]:.2f}x as fast with two workers as with one.")
    print(f"At ten times the pairs, it takes {fits[2] / fits[1]:.2f}x the time a pair.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--resample", metavar="RUN", help="draw that run's pairs")
    parser.add_argument("--million", type=int, default=10**6, metavar="N", help="the smaller size, for a quick look")
    arguments = parser.parse_args()
    if arguments.resample:
        folder = Folder.at(arguments.resample)
        files, sentences = partitions(folder, "pairs"), read_table(folder, "parses", SENTENCE_COLUMNS)
        compare(
            lambda rng: folder.read_table(rng.choice(files)),
            sentences,
            arguments.million,
            Settings(objective="hsic", workers=2),
        )
        return
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(objective="hsic", workers=2, vectors=str(trees.write_vectors(Path(scratch, "vectors.bin"))))
        compare(trees.partition, trees.sentences(), arguments.million, settings)


if __name__ == "__main__":
    main()
