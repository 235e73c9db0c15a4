"""Makes the archives beside this file. They stand for what users stored, so they are never made again.

    PYTHONPATH=CHECKOUT_OF_46f4c45 python make.py

It works in /srv/format2, since a run records its paths. The inputs are those of format 1.
"""

import os
import signal
import subprocess
import sys
import tarfile
import time
from pathlib import Path

HERE, ROOT = Path(__file__).parent, Path("/srv/format2")
FLAGS = ["--vectors", "vectors.txt", "--sweeps", "3", "--max-gap", "1", "--workers", "1"]
JOB = """inputs = ["stories"]
output = "capped"

[model]
objective = "capped"
vectors = "vectors.txt"
word_cost = 2.0
start = "root"
sweeps = 3
"""


def dcse(*arguments):
    return subprocess.Popen([sys.executable, "-m", "dcse_dist", *arguments], cwd=ROOT, process_group=0)


def main():
    with tarfile.open(HERE.parent / "format1/inputs.tar.gz") as archive:
        archive.extractall(ROOT, filter="data")
    (ROOT / "scored.parquet").unlink()
    (ROOT / "capped.toml").write_text(JOB)
    assert dcse("run", "stories", "-o", "finished", *FLAGS).wait() == 0
    assert dcse("run", "capped.toml", "--from", "finished", "--workers", "1").wait() == 0
    assert dcse("export", "finished", "-o", "export").wait() == 0
    assert dcse("score", "finished", "pairs.csv", "-o", "scored.parquet").wait() == 0
    assert dcse("score", "capped", "pairs.csv", "-o", "scored-capped.parquet").wait() == 0
    unfinished = dcse("run", "stories", "-o", "unfinished", *FLAGS)
    while not list(ROOT.glob("unfinished/work/receipts/fit/*")):
        time.sleep(0.001)
    os.killpg(unfinished.pid, signal.SIGKILL)
    contents = {name: [name] for name in ("finished", "capped", "unfinished", "export")}
    contents["inputs"] = [
        *("stories", "vectors.txt", "pairs.csv", "capped.toml", "scored.parquet", "scored-capped.parquet")
    ]
    for name, paths in contents.items():
        with tarfile.open(HERE / f"{name}.tar.gz", "w:gz") as archive:
            for path in paths:
                archive.add(ROOT / path, path)


if __name__ == "__main__":
    main()
