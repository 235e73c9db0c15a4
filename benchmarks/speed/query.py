"""The CPU time and memory of `dcse query`, beside those of loading the parser and doing nothing else.

    python -m benchmarks.speed.query [RUN]

The commands take turns, after one round that fills the caches.
"""

import argparse
import sys
from operator import attrgetter

from benchmarks.speed.command import cost_of
from dcse_dist.parsing.spacy_models import model_folder

_EVENTS = ("she fell ill", "she opened the door", "the old king suddenly fell ill")
_ROUNDS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", nargs="?", default="builtin:fiction", metavar="RUN")
    run = parser.parse_args().run
    commands = {"spacy.load": ["-c", f"import spacy; spacy.load({str(model_folder('en_core_web_lg'))!r})"]}
    commands |= {event: ["-m", "dcse_dist", "query", run, event] for event in _EVENTS}
    _, *rounds = ([cost_of(sys.executable, *command) for command in commands.values()] for _ in range(_ROUNDS + 1))
    medians = [sorted(costs, key=attrgetter("seconds"))[_ROUNDS // 2] for costs in zip(*rounds, strict=True)]
    for name, cost in zip(commands, medians, strict=True):
        print(f"{name}: {cost}; {cost.seconds / medians[0].seconds:.2f} of the CPU time of spacy.load")


if __name__ == "__main__":
    main()
