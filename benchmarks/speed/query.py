"""The CPU time and memory of one `dcse query`, beside those of another version of the package.

    python -m benchmarks.speed.query RUN CHECKOUT

CHECKOUT is a folder with the other version's source, such as `git worktree add` makes. Both versions must be able
to read RUN. They take turns, after one query each that fills the caches.
"""

import argparse
import sys
from operator import attrgetter
from pathlib import Path

from benchmarks.speed.command import Cost, cost_of

_EVENTS = ("he fell ill", "she opened the door", "they set sail")


def query(source: Path, run: Path, event: str) -> Cost:
    command = (sys.executable, "-P", "-m", "dcse_dist", "query")
    return cost_of(*command, run, event, environment={"PYTHONPATH": str(source.resolve())})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path, metavar="RUN")
    parser.add_argument("checkout", type=Path, metavar="CHECKOUT")
    arguments = parser.parse_args()
    sources = (Path(__file__).parents[2], arguments.checkout)
    _, *rounds = ([query(source, arguments.run, event) for source in sources] for event in (_EVENTS[0], *_EVENTS))
    ours, theirs = (sorted(costs, key=attrgetter("seconds"))[len(costs) // 2] for costs in zip(*rounds, strict=True))
    print(f"the median of {len(rounds)} queries\nthis version: {ours}\nthe other: {theirs}")
    print(f"CPU time over the other version's: {ours.seconds / theirs.seconds:.2f}x")


if __name__ == "__main__":
    main()
