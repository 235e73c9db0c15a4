"""The estimate of `--dry-run`, for all of Gigaword, or beside what finished runs took.

    python -m benchmarks.speed.sizing gigaword
    python -m benchmarks.speed.sizing runs RUN...

The runs must have been made on two workers, without a stop, and their input files must still be there.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.speed.counts import table
from dcse_dist.corpus.chunks import chunk_count
from dcse_dist.pipeline.costs import Size, Work, disk_of, memory_of, work_of
from dcse_dist.pipeline.estimate import estimate
from dcse_dist.pipeline.job import Job
from dcse_dist.pipeline.prepare import prepare
from dcse_dist.pipeline.sizing import seconds_by_limit
from dcse_dist.runtime.progress import duration
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record, record_to_continue
from dcse_dist.settings import STAGES, Settings

_CORES, _FILES, _TOKENS = (100, 1_000, 10_000), 1_010, 4_700_000_000
_GIGAWORD = Size(
    input_bytes=9 * 10**9,
    readers=_FILES // 3,  # the largest files are taken to be three times the mean
    documents=10**7,
    tokens=_TOKENS,
    unparsed_tokens=_TOKENS,
    partitions=_FILES * chunk_count(5.3 * _TOKENS / _FILES),  # characters a token, events and pairs as in the news
    events=int(0.103 * _TOKENS),
    pairs=int(0.038 * _TOKENS),
)
_JOBS = {
    "the defaults": (_GIGAWORD, Settings()),
    "capped, at any distance": (replace(_GIGAWORD, pairs=250_000_000), Settings(objective="capped")),
}


def _seconds(works: list[Work], cores: int) -> float:
    return sum(seconds_by_limit(works, cores).values())


def _cell(works: list[Work], cores: int) -> str:
    limits = seconds_by_limit(works, cores)
    total = sum(limits.values())
    shares = ", ".join(f"{name} {own / total:.0%}" for name, own in limits.items() if own > total / 10)
    return f"{duration(total)}: {shares}"


def gigaword() -> None:
    for title, (size, settings) in _JOBS.items():
        work, (coordinator, worker) = work_of(size, settings), memory_of(size, settings, parses=True)
        print(f"{title}: {size}\n{sum(disk_of(size, settings).values()) / 1e9:.0f} GB of disk;", end=" ")
        print(f"{coordinator / 1e9:.1f} GB for the coordinator and {worker / 1e9:.1f} GB for a worker\n")
        before, after = ([one for stage in stages for one in work[stage]] for stages in (STAGES[:3], STAGES[3:]))
        rows = work | {"read to pair": before, "after pair": after}
        table(["cores", *map(str, _CORES)], ([name, *(_cell(own, n) for n in _CORES)] for name, own in rows.items()))
        for case, works in {
            "as assumed": after,
            "on a file system without limits": [replace(one, file_bytes=0, file_operations=0) for one in after],
            "without the steps of one process": [replace(one, serial=0) for one in after],
        }.items():
            print(f"After pair, 1,000 cores over 100, {case}: {_seconds(works, 1000) / _seconds(works, 100):.2f}")
        print(
            f"Core-hours: {sum(one.cpu for one in before) / 3600:.0f} and {sum(one.cpu for one in after) / 3600:.0f}\n"
        )


def _beside_its_estimate(run: Path) -> list[str]:
    record = load_record(Folder.at(run))
    with tempfile.TemporaryDirectory() as scratch:
        inputs = tuple(file["path"] for file in record.inputs)
        prepared = prepare(Job(inputs, scratch, None, record.settings | {"workers": 2}))
        found = estimate(prepared, new := record_to_continue(prepared.folder), prepared.plan(new))
    assert found
    both = [
        (found.size.tokens, record.stages["parse"].counts["words"]),
        (found.size.pairs, record.stages["pair"].counts["pairs"]),
        *((sum(found.seconds[stage].values()), record.stages[stage].seconds) for stage in STAGES),
    ]
    both.append((sum(ours for ours, _ in both[2:]), sum(taken for _, taken in both[2:])))
    both.append((sum(found.disk.values()), sum(file.stat().st_size for file in run.rglob("*") if file.is_file())))
    return [run.name, *(f"{ours / real:.2f}" for ours, real in both)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("gigaword")
    commands.add_parser("runs").add_argument("runs", nargs="+", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "gigaword":
        gigaword()
    else:
        head = ["estimated over measured", "tokens", "pairs", *STAGES, "all stages", "disk"]
        table(head, map(_beside_its_estimate, arguments.runs))


if __name__ == "__main__":
    main()
