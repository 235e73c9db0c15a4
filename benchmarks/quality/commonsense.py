"""A model on two public tests that it was not made for.

    python -m benchmarks.quality.commonsense RUN DATA_FOLDER

COPA (Roemmele, Bejan and Gordon 2011) asks which of two sentences is the cause, or the effect, of a third.
DeScript (Wanzare et al. 2016) lists the steps of everyday tasks; a pair of them counts if it scores higher in order
than reversed. A tie, or a pair that cannot be scored, counts one half.
"""

import argparse
import gzip
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from dcse_dist import Run, open_run
from dcse_dist.evaluation.intervals import accuracies

Pair = tuple[str, str]
Choice = tuple[Pair, Pair, str]  # the right pair, the wrong one, and what is resampled together


def copa(data: Path) -> list[Choice]:
    choices = []
    for item in ElementTree.parse(data / "copa" / "copa-dev.xml").iter("item"):
        premise, *options = (item.findtext(tag, "") for tag in ("p", "a1", "a2"))
        right, wrong = options if item.get("most-plausible-alternative") == "1" else options[::-1]
        pairs = [(premise, one) if item.get("asks-for") == "effect" else (one, premise) for one in (right, wrong)]
        choices.append((pairs[0], pairs[1], item.attrib["id"]))
    return choices


def descript(data: Path) -> list[Choice]:
    """The steps are written as orders, and are scored as they stand."""
    choices = []
    for line in gzip.decompress((data / "scripts" / "descript.jsonl.gz").read_bytes()).splitlines():
        steps, scenario = (json.loads(line)[name] for name in ("steps", "scenario"))
        choices += [((a, b), (b, a), scenario) for gap in (1, 2) for a, b in zip(steps, steps[gap:], strict=False)]
    return choices


def report(name: str, run: Run, choices: list[Choice]) -> None:
    scored = run.score([pair for right, wrong, _ in choices for pair in (right, wrong)], quiet=True)
    scores = {
        column: scored[column].to_numpy().astype(np.float32).reshape(-1, 2) for column in ("score", "whole_score")
    }
    scores = {column: np.where(np.isnan(both).any(axis=1, keepdims=True), 0, both) for column, both in scores.items()}
    found, _ = accuracies(scores, np.array([unit for _, _, unit in choices]), "score", 0)
    cells = ("{value:.1%} ({low:.1%} to {high:.1%})".format(**interval) for interval in found.values())
    print(f"| {name} | {len(choices):,} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=open_run, metavar="RUN")
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    arguments = parser.parse_args()
    print("| test | choices | `score` | `whole_score` |\n|---|---|---|---|")
    report("COPA", arguments.run, copa(arguments.data))
    report("DeScript", arguments.run, descript(arguments.data))


if __name__ == "__main__":
    main()
