"""The CPU time of a whole run, over that of the same run by another checkout, such as the last release's.

    python -m benchmarks.speed.release CHECKOUT NEW_FOLDER INPUT [FLAGS...]

The two run side by side, with one worker each, so that they meet the same machine. Both have compiled by then.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.speed.command import Cost, cost_of


def cost_in(checkout: Path, *arguments: str | Path) -> Cost:
    # With -P, the working directory does not hide the checkout.
    command = sys.executable, "-P", "-m", "dcse_dist", "run", *arguments, "--workers", "1"
    return cost_of(*command, environment={"PYTHONPATH": str(checkout)})


def warm_cost(checkout: Path, folder: Path, arguments: list[str]) -> Cost:
    cost_in(checkout, arguments[0], "--max-documents", "10", "-o", folder / "compiling")
    return cost_in(checkout, *arguments, "-o", folder / "run")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path, metavar="CHECKOUT")
    parser.add_argument("work", type=Path, metavar="NEW_FOLDER")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, metavar="INPUT")
    given = parser.parse_args()
    checkouts = {"this": Path(__file__).parents[2], "other": given.checkout.absolute()}
    with ProcessPoolExecutor(len(checkouts)) as pool:  # a process counts the time of all its children
        jobs = [pool.submit(warm_cost, path, given.work / name, given.arguments) for name, path in checkouts.items()]
        this, other = (job.result() for job in jobs)
    print(f"this checkout: {this}\nthe other: {other}\nthis over the other: {this.seconds / other.seconds:.2f}x")


if __name__ == "__main__":
    main()
