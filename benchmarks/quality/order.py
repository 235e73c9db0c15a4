"""The orders that a model claims, against those that people gave to the steps of everyday tasks.

    python -m benchmarks.quality.order DATA_FOLDER RUN [RUN ...]

DeScript (Wanzare et al. 2016) lists a task's steps, and each two that are one or two apart are a pair. proScript
(Sakaguchi et al. 2021) gives the pairs as edges. A step is read as "They ..." and labelled as the model's events are.
A model *claims* an order if a link between the two has an arrow, as an edge of a script needs. The baseline takes the
commoner order of any attested link, without a test.
"""

import argparse
import gzip
import json
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from dcse_dist.mining.rules.event_types import TYPES_FILE, Types, bare_labels, label_events
from dcse_dist.mining.scripts.links import Links
from dcse_dist.mining.scripts.repertoire import numbers_of
from dcse_dist.model.items.sentences import KIND
from dcse_dist.results.saved import SavedModel
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import EVENT, SIDES

Pair = tuple[str, str]


def people(data: Path) -> dict[str, list[Pair]]:
    descript, proscript = (
        list(map(json.loads, gzip.decompress((data / "scripts" / f"{name}.jsonl.gz").read_bytes()).splitlines()))
        for name in ("descript", "proscript")
    )
    return {
        "DeScript": [
            pair for one in descript for gap in (1, 2) for pair in zip(one["steps"], one["steps"][gap:], strict=False)
        ],
        "proScript": [(one["steps"][i], one["steps"][j]) for one in proscript for i, j in one["edges"]],
    }


def read_steps(run: Folder, steps: Sequence[str]) -> tuple[list[str], pa.Table]:
    """Those that can be read, and their events."""
    sentences = [f"They {step.strip().rstrip('.')}." for step in steps]
    sides = list(zip(sentences[::2], [*sentences[1::2], sentences[0]], strict=False))
    pairs, problems = KIND.trees(SavedModel.open(run, None, print).reading, sides)
    step_of, read = dict(zip(sentences, steps, strict=True)), [two for two in sides if two not in problems]
    events = pa.concat_tables(
        pairs.select([f"{s}_{n}" for n in EVENT.names]).rename_columns(EVENT.names) for s in SIDES
    )
    names = [step_of[two[side]] for side in range(2) for two in read]
    return names, events.append_column("event_id", [names])


def verdicts(pairs: Sequence[Pair], numbers: Mapping[str, Sequence[int]], leads: csr_array) -> np.ndarray:
    """1 for the right order, -1 for the wrong one and 0 for no claim, by the most detailed labels that have one."""
    known = dict(leads.todok().items())
    ways = (product(numbers.get(first, ()), numbers.get(second, ())) for first, second in pairs)
    return np.sign([next(filter(None, map(known.get, own)), 0) for own in ways])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("runs", nargs="+", metavar="RUN")
    arguments = parser.parse_args()
    tests = people(arguments.data)
    steps = sorted({step for pairs in tests.values() for pair in pairs for step in pair})
    names, events = read_steps(Folder.at(arguments.runs[0]), steps)
    print("| model | test | pairs | claimed | right | baseline: claimed | right |\n|---|---|---|---|---|---|---|")
    for run in arguments.runs:
        links, types = Links.read(Folder.at(run)), Types(**Folder.at(run).read_arrays(TYPES_FILE))
        own = (
            numbers_of(links.events, one).tolist()
            for one in (label_events(events, types)["event"], bare_labels(events))
        )
        numbers, arrows = dict(zip(names, zip(*own, strict=True), strict=True)), links.arrows.astype(int)
        for test, pairs in tests.items():
            found = (verdicts(pairs, numbers, leads) for leads in (arrows - arrows.T, links.leads))
            cells = " | ".join(f"{np.mean(one != 0):.1%} | {np.mean(one[one != 0] > 0):.0%}" for one in found)
            print(f"| {run} | {test} | {len(pairs):,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
