"""Ten whole novels, a text file each, against the same text in pieces: CPU time and memory on two workers.

    python -m benchmarks.speed.books DATA_FOLDER NEW_FOLDER

The novels are the first of DATA_FOLDER/fiction/part-00.jsonl.xz. The built-in model is then applied to one of them.
The runs stay in NEW_FOLDER.
"""

import argparse
import json
import lzma
import sys
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

from benchmarks.speed.command import Cost, cost_of

NOVELS, MOST_GIGABYTES, MOST_TIME = 10, 3.5, 1.2


def write_corpora(source: Path, work: Path) -> None:
    (work / "novels").mkdir(parents=True)
    with lzma.open(source, "rt", encoding="utf-8") as lines, open(work / "pieces.jsonl", "w") as pieces:
        for book, rows in islice(groupby(map(json.loads, lines), itemgetter("book")), NOVELS):
            texts = [row["text"] for row in rows]
            (work / "novels" / f"{book}.txt").write_text("\n\n".join(texts), encoding="utf-8")
            pieces.writelines(json.dumps({"text": text}) + "\n" for text in texts)


def dcse(*arguments: str | Path) -> Cost:
    return cost_of(sys.executable, "-m", "dcse_dist", *arguments, "--workers", "2")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("work", type=Path, metavar="NEW_FOLDER")
    parser.add_argument("--until", default="report", help="the last stage whose time is compared")
    arguments = parser.parse_args()
    work = arguments.work
    write_corpora(arguments.data / "fiction" / "part-00.jsonl.xz", work)
    until = ("--until", arguments.until)
    dcse("run", work / "pieces.jsonl", "-o", work / "compiling", "--max-documents", "5", *until)
    pieces = dcse("run", work / "pieces.jsonl", "-o", work / "run-of-pieces", *until)
    novels = dcse("run", work / "novels", "-o", work / "run-of-novels", *until)
    print(f"until {arguments.until}\npieces: {pieces}\nnovels: {novels}", flush=True)
    rest = dcse("run", work / "novels", "-o", work / "run-of-novels")
    print(f"novels, any later stages: {rest}", flush=True)
    longest = max((work / "novels").iterdir(), key=lambda path: path.stat().st_size)
    print(f"apply, on the longest: {dcse('apply', 'builtin:fiction', longest, '-o', work / 'applied')}")
    print(f"novels over pieces: {novels.seconds / pieces.seconds:.2f}x")
    if max(novels.gigabytes, rest.gigabytes) > MOST_GIGABYTES or novels.seconds > MOST_TIME * pieces.seconds:
        raise SystemExit(f"Whole novels must take at most {MOST_GIGABYTES} GB, and {MOST_TIME} times the CPU time.")


if __name__ == "__main__":
    main()
