"""Table 3 and the ROC curves of Yokoi et al. 2017, as the mean of five splits, through the product's own stages.

    python -m benchmarks.paper.table3 DATA_FOLDER WORK_FOLDER

DATA_FOLDER has lang/stories.jsonl.gz and news/reuters_c50.jsonl.gz. Finished work in WORK_FOLDER is kept.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from distributed import Client
from matplotlib.figure import Figure

from dcse_dist.api import Run, run
from dcse_dist.evaluation.auc import roc_curve
from dcse_dist.pipeline.job import load_job
from dcse_dist.runtime.executor.connection import connect
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record, record_to_continue
from dcse_dist.runtime.store.schemas import METHODS
from dcse_dist.settings import Settings

SPLITS = 5
JOBS = Path(__file__).parents[2] / "jobs"
PAPERS_METHODS = ("pmi", "conditional", "fixed_phsic", "dcse")


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    corpus: str
    job: str
    published: tuple[float, ...]  # Table 3, in the order of PAPERS_METHODS


TALES = Experiment(
    "tales", "Fairy tales", "lang/stories.jsonl.gz", "paper-fairy-tales.toml", (0.596, 0.576, 0.518, 0.646)
)
NEWS = Experiment(
    "news",
    "Reuters C50, for Gigaword",
    "news/reuters_c50.jsonl.gz",
    "paper-gigaword.toml",
    (0.553, 0.556, 0.518, 0.633),
)


def split_folder(work: Path, experiment: Experiment, split: int) -> Path:
    return work / "paper" / f"{experiment.name}-{split}"


def run_splits(experiment: Experiment, data: Path, work: Path, client: Client) -> list[Run]:
    """The corpus is parsed once, and paired once: each split starts from the one before."""
    donor = work / experiment.name
    if not record_to_continue(Folder.at(donor)).is_finished("parse"):
        run(data / experiment.corpus, donor, client=client, until="parse")
    # Both corpora are read whole.
    chosen: dict[str, Any] = dict(load_job(str(JOBS / experiment.job)).chosen, max_documents=None, until="evaluate")
    runs = []
    for split in range(SPLITS):
        output = split_folder(work, experiment, split)
        runs.append(
            run([], output, client=client, overwrite=True, from_run=donor, seed=split, split_seed=split, **chosen)
        )
        donor = output
    return runs


def print_table(experiment: Experiment, runs: list[Run]) -> None:
    metrics = [one.metrics for one in runs]
    pairs = load_record(Folder.at(runs[0].location)).stages["pair"].counts["pairs"]

    def mean(name: str) -> float:
        return float(np.mean([found[name] for found in metrics]))

    print(
        f"\n{experiment.title}: {pairs:,} pairs, {mean('training_pairs'):,.0f} train, {mean('test_pairs'):,.0f} test. "
        f"top_share is {mean('top_share'):.2f}; {mean('share_of_words_kept'):.0%} of the content words are kept."
    )
    widths = [found["auc"]["random"]["dcse"]["high"] - found["auc"]["random"]["dcse"]["low"] for found in metrics]
    print(f"One split's 95% interval for dcse is ±{np.mean(widths) / 2:.3f}.\n")
    print("| method | published | random negatives | same-document negatives |\n|---|---|---|---|")
    published = dict(zip(PAPERS_METHODS, map(str, experiment.published), strict=True))
    for method in dict.fromkeys((*PAPERS_METHODS, *METHODS)):
        aucs = ([found["auc"][kind][method]["value"] for found in metrics] for kind in ("random", "same_document"))
        cells = (f"{np.mean(values):.3f} ± {np.std(values, ddof=1):.3f}" for values in aucs)
        print(f"| `{method}` | {published.get(method, '')} | {' | '.join(cells)} |")


def draw_curves(results: dict[Experiment, list[Run]]) -> Figure:
    """Each curve is the splits' mean true positive rate, so its area is their mean AUC."""
    figure, grid = Figure(figsize=(5 * len(results), 5.4), layout="constrained"), np.linspace(0, 1, 501)
    for axes, (experiment, runs) in zip(
        figure.subplots(1, len(results), squeeze=False)[0], results.items(), strict=True
    ):
        tables = [one.table("predictions") for one in runs]
        for method in PAPERS_METHODS:
            columns = ((table["kind"].to_numpy(), table[method].to_numpy()) for table in tables)
            curves = (roc_curve(scores[kind == "positive"], scores[kind == "random"]) for kind, scores in columns)
            axes.plot(grid, np.mean([np.interp(grid, *curve) for curve in curves], axis=0), label=method)
        axes.plot([0, 1], [0, 1], ":", color="grey")
        axes.set(title=experiment.title, xlabel="false positive rate", ylabel="true positive rate", aspect=1)
        axes.legend(loc="lower right")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("work", type=Path, metavar="WORK_FOLDER")
    parser.add_argument("--only", choices=[TALES.name, NEWS.name], help="one corpus")
    parser.add_argument("--workers", type=int, metavar="N", help="local processes (default: one a core)")
    arguments = parser.parse_args()
    experiments = [experiment for experiment in (TALES, NEWS) if arguments.only in (None, experiment.name)]
    with connect(Settings(workers=arguments.workers), None) as client:
        results = {one: run_splits(one, arguments.data, arguments.work, client) for one in experiments}
    for experiment, runs in results.items():
        print_table(experiment, runs)
    picture = arguments.work / "paper" / "roc.png"
    draw_curves(results).savefig(picture, dpi=90)
    print(f"\nAUC is the mean ± the standard deviation of {SPLITS} splits. The ROC curves are in {picture}.")


if __name__ == "__main__":
    main()
