"""How often the next activity of held-out cases is named rightly: by the model, and by a directly-follows count.

python -m benchmarks.quality.logs DATA_FOLDER WORK_FOLDER [--split-seed N]
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import dcse_dist

LOGS = {"sepsis": "logs/sepsis.xes.gz", "helpdesk": "logs/helpdesk.csv.gz"}


def shares_right(run: dcse_dist.Run) -> dict[str, float]:
    """A guess is right if the case's next time has that activity. Both guessers know the training cases alone.

    The model's score is a log odds against a random next step. So a step's chance goes by its count times the odds, and
    an activity has the chance of all the steps that hold it.
    """
    splits = {row["pair_id"]: row["split"] for row in run.table("extractions", ["pair_id", "split"]).to_pylist()}
    follows, overall, test = defaultdict[str, Counter[str]](Counter), Counter[str](), []
    steps = Counter[tuple[str, ...]]()
    for pair in run.table("pairs").to_pylist():
        x, y = ([a for a, up in zip(pair[f"{s}_labels"], pair[f"{s}_parents"], strict=True) if up == 0] for s in "xy")
        if splits[pair["pair_id"]] == "test":
            test.append((tuple(pair["x_labels"][1:]), x, y))
        else:
            overall.update(y)
            steps[tuple(y)] += 1
            for activity in x:
                follows[activity].update(y)
    names, asked = sorted(overall), list(dict.fromkeys(labels for labels, _, _ in test))
    scores = run.score([(list(labels), list(step)) for labels in asked for step in steps], quiet=True)["score"]
    chances = np.exp(scores.to_numpy()).reshape(len(asked), -1) * list(steps.values())
    merits = chances @ [[name in step for name in names] for step in steps]
    guesses = {labels: names[best] for labels, best in zip(asked, merits.argmax(axis=1), strict=True)}
    counted = (sum((follows[activity] for activity in x), Counter()) or overall for _, x, _ in test)
    return {
        "pairs": len(test),
        "model": float(np.mean([guesses[labels] in y for labels, _, y in test])),
        "count": float(np.mean([own.most_common(1)[0][0] in y for own, (_, _, y) in zip(counted, test, strict=True)])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("work", type=Path, metavar="WORK_FOLDER")
    parser.add_argument("--split-seed", type=int, default=0)
    arguments = parser.parse_args()
    print("| log | held-out pairs | the model | directly-follows count |\n|---|---|---|---|")
    for name, file in LOGS.items():
        settings = {"items": "log", "split_seed": arguments.split_seed, "workers": 1, "quiet": True}
        run = dcse_dist.run(arguments.data / file, arguments.work / name, **settings)
        print(f"| {name} | " + "{pairs:,} | {model:.1%} | {count:.1%} |".format(**shares_right(run)), flush=True)


if __name__ == "__main__":
    main()
