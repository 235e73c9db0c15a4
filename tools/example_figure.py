"""Draws the twelve-pair example's Gram matrices, and counts the seeds that end on the same events.

python -m tools.example_figure [PICTURE.png]
"""

import argparse
from collections import Counter
from pathlib import Path

from matplotlib.figure import Figure

from dcse_dist.example import Snapshot, run_example

SEEDS = 50
BETAS = (1e3, 3e3, 1e4, 1e8)


def draw(before: Snapshot, after: Snapshot) -> Figure:
    figure = Figure(figsize=(13, 7), layout="constrained")
    grid = figure.subplots(2, 2)
    limit = max(abs(gram).max() for snapshot in (before, after) for gram in snapshot.grams)
    for row, name, snapshot in zip(grid, ("whole trees", "after DCSE"), (before, after), strict=True):
        for side, axes in enumerate(row):
            image = axes.imshow(snapshot.grams[side], cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
            axes.set_title(f"{'xy'[side]}, {name}")
            axes.set_yticks(range(len(snapshot.events)), [events[side] for events in snapshot.events])
            axes.set_xticks([])
    figure.colorbar(image, ax=grid, shrink=0.6, label="centred cosine")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("picture", nargs="?", type=Path, default=Path("docs/img/example.png"))
    picture = parser.parse_args().picture
    before, after = run_example()
    draw(before, after).savefig(picture, dpi=80)
    print(f"Wrote {picture}. HSIC goes from {before.hsic:.4f} to {after.hsic:.4f}.")
    for beta in BETAS:
        ends = [run_example(seed, beta)[1] for seed in range(SEEDS)]
        same = Counter(tuple(end.events) for end in ends)[tuple(after.events)]
        best = max(end.hsic for end in ends)
        print(f"beta {beta:.0e}: {same} of {SEEDS} seeds end on the picture's events; the highest HSIC is {best:.4f}")


if __name__ == "__main__":
    main()
