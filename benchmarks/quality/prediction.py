"""How well extractions predict: AUC on held-out documents, beside the baselines and a shuffled control.

    python -m benchmarks.quality.prediction DATA_FOLDER WORK_FOLDER [--development]

DATA_FOLDER has the files that benchmarks/corpora.py names. Finished work in WORK_FOLDER is kept.
Tune with --development alone: it never sees the documents that are reported on.
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from distributed import Client
from threadpoolctl import threadpool_limits

from benchmarks.corpora import CORPORA, ECARE, NEWS, TALES, Corpus
from benchmarks.given_pairs import SENTENCE_COLUMNS, run_on_pairs, write_pairs
from benchmarks.quality.development import VARIANTS, Development, table_row
from dcse_dist.api import Run, open_run, run
from dcse_dist.runtime.executor.connection import connect
from dcse_dist.runtime.store.schemas import EVENT, METHODS, NEGATIVES
from dcse_dist.settings import Settings

SMALL = {"train_pairs": 1000}
EXPERIMENTS: dict[str, tuple[Corpus, dict[str, Any]]] = {
    "tales": (TALES, {}),
    "news": (NEWS, {}),
    "e-CARE": (ECARE, {}),
    "tales, 1,000 pairs": (TALES, SMALL),
    "news, 1,000 pairs": (NEWS, SMALL),
    "e-CARE, 1,000 pairs": (ECARE, SMALL),
}


def report(data: Path, work: Path, client: Client) -> None:
    print(f"| data | test | {' | '.join(METHODS)} | words kept |\n|---|---{'|---' * len(METHODS)}|---|")
    for number, (name, (corpus, chosen)) in enumerate(EXPERIMENTS.items()):
        donor = corpus.paired(data, work, client).location
        settings: dict[str, Any] = {**corpus.settings, **chosen, "client": client, "from_run": donor, "quiet": True}
        print_rows(name, run([], work / "quality" / str(number), until="evaluate", **settings))
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        print_rows("tales, shuffled", shuffled(TALES.paired(data, work, client), Path(scratch), client))


def print_rows(name: str, tested: Run) -> None:
    metrics = tested.metrics
    rows = {kind: metrics["auc"][kind] for kind in NEGATIVES} | {"order": metrics["order"]["all"]["accuracy"]}
    rows["cloze"] = metrics["cloze"] and metrics["cloze"]["accuracy"]
    for test, figures in ((test, figures) for test, figures in rows.items() if figures):
        cells = " | ".join(f"{figures[method]['value']:.3f}" for method in METHODS)
        print(f"| {name} | {test} | {cells} | {metrics['share_of_words_kept']:.0%} |", flush=True)


def shuffled(source: Run, folder: Path, client: Client) -> Run:
    """Every pair takes the second event of another. Its place stays, since negatives are found by place."""
    pairs = source.table("pairs").combine_chunks()
    order = np.random.default_rng(0).permutation(len(pairs))
    for name in (f"y_{name}" for name in EVENT.names if name not in ("sentence", "root")):
        pairs = pairs.set_column(pairs.column_names.index(name), name, pairs[name].take(order))
    run_on_pairs(
        folder,
        write_pairs(folder, [pairs], source.table("parses", SENTENCE_COLUMNS)),
        Settings(until="evaluate"),
        client,
    )
    return open_run(folder)


def develop(runs: Sequence[Run]) -> None:
    sets = [Development(one) for one in runs]
    print(f"| model | {' | '.join(corpus.name for corpus in CORPORA)} | order | cloze | words kept | fit |")
    print(f"|---{'|---' * len(CORPORA)}|---|---|---|---|")
    with threadpool_limits(1):
        for number, (name, variant) in enumerate(VARIANTS.items()):
            results = [development.measure(variant) for development in sets]
            if not number:
                print(table_row("`whole_phsic`", results, "whole_phsic"))
            print(table_row(name, results), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("work", type=Path, metavar="WORK_FOLDER")
    parser.add_argument("--development", action="store_true", help="undo one of the default's choices at a time")
    arguments = parser.parse_args()
    with connect(Settings(), None) as client:
        runs = [corpus.paired(arguments.data, arguments.work, client) for corpus in CORPORA]
        if not arguments.development:
            return report(arguments.data, arguments.work, client)
    return develop(runs)


if __name__ == "__main__":
    main()
