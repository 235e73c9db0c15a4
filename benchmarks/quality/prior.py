"""Whether starting from another model helps a small corpus: held-out AUC without and with `--prior`.

    python -m benchmarks.quality.prior DATA_FOLDER WORK_FOLDER [PRIOR]

The fit gets a random 1,000 of the news articles or 50 of the tales, and is tested on development documents.
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from benchmarks.corpora import NEWS, TALES
from benchmarks.quality.development import Development
from dcse_dist.model.settings import FitSettings
from dcse_dist.results.stored_model import load_model
from dcse_dist.runtime.executor.connection import connect
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.settings import Settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("work", type=Path, metavar="WORK_FOLDER")
    parser.add_argument("prior", nargs="?", default="builtin:fiction", metavar="PRIOR")
    arguments = parser.parse_args()
    with connect(Settings(), None) as client:
        runs = {
            size: corpus.paired(arguments.data, arguments.work, client) for corpus, size in ((NEWS, 1000), (TALES, 50))
        }
    print("| documents | without | with |\n|---|---|---|")
    for size, run in runs.items():
        development = Development(run, 10**9)
        documents = development.training["doc_id"]
        chosen = documents.unique().take(np.random.default_rng(0).permutation(len(documents.unique()))[:size])
        development.training = development.training.filter(pc.is_in(documents, chosen))
        with threadpool_limits(1):
            results = [
                development.measure(FitSettings(), prior) for prior in (None, load_model(Folder.at(arguments.prior)))
            ]
        cells = (" / ".join(f"{value:.3f}" for value in result.dcse.aucs) for result in results)
        print(f"| {len(chosen):,} of the {Path(run.location).name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
