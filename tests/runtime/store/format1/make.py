"""Makes the archives beside this file. They stand for what users stored, so they are never made again.

    PYTHONPATH=CHECKOUT_OF_0fddd20 python make.py

It works in /srv/format1, since a run records its paths.
"""

import json
import os
import random
import signal
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import numpy as np

ROOT = Path("/srv/format1")
EPISODES = [
    ("saddled a mare", "rode away"),
    ("lit a candle", "read a letter"),
    ("caught a trout", "cooked supper"),
    ("found a key", "unlocked the gate"),
    ("climbed a ladder", "mended the roof"),
    ("bought flour", "baked a loaf"),
]
PEOPLE = [("king", "He"), ("widow", "She"), ("boy", "He"), ("girl", "She"), ("uncle", "He"), ("aunt", "She")]
TAILS = ["", " at dawn", " in the rain", " near the mill", " with care", " on Monday", " in a hurry", " by the river"]
FLAGS = ["--vectors", "vectors.txt", "--sweeps", "3", "--max-gap", "1", "--workers", "1"]


def story(rng):
    noun, pronoun = rng.choice(PEOPLE)
    lines = [
        f"The {noun} {first}{rng.choice(TAILS)}. {pronoun} {second}{rng.choice(TAILS)}."
        for first, second in rng.sample(EPISODES, 4)
    ]
    return " ".join(lines)


def write_inputs():
    rng = random.Random(0)
    (ROOT / "stories").mkdir(parents=True)
    for part in range(3):
        records = (
            {"id": f"s{part}-{number}", "topic": rng.choice(["farm", "town"]), "text": story(rng)}
            for number in range(16)
        )
        (ROOT / f"stories/part-{part}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    words = sorted(set(" ".join([*TAILS, *(event for episode in EPISODES for event in episode)]).lower().split()))
    vectors = np.random.default_rng(0).normal(size=(len(words), 24))
    lines = (" ".join([word, *(f"{value:.3f}" for value in row)]) for word, row in zip(words, vectors, strict=True))
    (ROOT / "vectors.txt").write_text("\n".join([f"{len(words)} 24", *lines]) + "\n")
    rows = (f"He {first} at dawn.,He {second}." for first, _ in EPISODES[:3] for _, second in EPISODES[:3])
    (ROOT / "pairs.csv").write_text("\n".join(["x,y", *rows]) + "\n")


def dcse(*arguments):
    return subprocess.Popen([sys.executable, "-m", "dcse_dist", *arguments], cwd=ROOT, process_group=0)


def main():
    write_inputs()
    assert dcse("run", "stories", "-o", "finished", *FLAGS).wait() == 0
    assert dcse("export", "finished", "-o", "export").wait() == 0
    assert dcse("score", "finished", "pairs.csv", "-o", "scored.parquet").wait() == 0
    unfinished = dcse("run", "stories", "-o", "unfinished", *FLAGS)
    while len(list(ROOT.glob("unfinished/work/receipts/parse/*"))) < 2:
        time.sleep(0.001)
    os.killpg(unfinished.pid, signal.SIGKILL)
    contents = {name: [name] for name in ("finished", "unfinished", "export")}
    contents["inputs"] = ["stories", "vectors.txt", "pairs.csv", "scored.parquet"]
    for name, paths in contents.items():
        with tarfile.open(Path(__file__).with_name(f"{name}.tar.gz"), "w:gz") as archive:
            for path in paths:
                archive.add(ROOT / path, path)


if __name__ == "__main__":
    main()
