"""Reading a folder with an article a file, over the same text in one file.

    python -m benchmarks.speed.small_files CORPUS.jsonl[.gz] [--files N]

Both are the CPU time of `--until read` in the coordinator and a worker that is already running.
"""

import argparse
import json
import tempfile
from itertools import islice
from pathlib import Path

import fsspec
import psutil

from dcse_dist import run
from dcse_dist.runtime.executor.connection import connect
from dcse_dist.settings import Settings

ROUNDS = 3


def cpu_seconds() -> float:
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return float(sum(sum(process.cpu_times()[:2]) for process in family))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("--files", type=int, default=1000, metavar="N")
    arguments = parser.parse_args()
    with fsspec.open(arguments.corpus, "rt", compression="infer") as lines:
        texts = [json.loads(line)["text"] for line in islice(lines, arguments.files)]
    with tempfile.TemporaryDirectory() as scratch, connect(Settings(workers=1), None) as client:
        one, many = Path(scratch, "one.jsonl"), Path(scratch, "many")
        one.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        many.mkdir()
        for number, text in enumerate(texts):
            (many / f"{number:06}.txt").write_text(text, encoding="utf-8")
        seconds: dict[Path, list[float]] = {one: [], many: []}
        for number in range(ROUNDS):
            for source, times in seconds.items():
                began = cpu_seconds()
                run(source, Path(scratch, f"run-{source.stem}-{number}"), client=client, until="read", quiet=True)
                times.append(cpu_seconds() - began)
    alone, apart = (min(times) for times in seconds.values())
    print(f"{len(texts):,} files take {apart:.1f} s, and one file {alone:.1f} s: {apart / alone:.2f} times as long.")


if __name__ == "__main__":
    main()
