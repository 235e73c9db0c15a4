"""dcse run --dry-run."""

import sys

from dcse_dist.cli.terminal import printable
from dcse_dist.errors import DcseError
from dcse_dist.pipeline.estimate import Estimate, estimate
from dcse_dist.pipeline.plan import is_only_upgrade
from dcse_dist.pipeline.prepare import Prepared
from dcse_dist.pipeline.run import LEFT_AS_IT_IS
from dcse_dist.runtime.progress import duration
from dcse_dist.runtime.store.record import record_to_continue


def print_dry_run(prepared: Prepared, overwrite: bool) -> None:
    steps = prepared.plan(record := record_to_continue(prepared.folder))
    wanted = prepared.wanted(steps)
    for notice in prepared.notices:
        print(printable(notice), file=sys.stderr)
    for number, step in enumerate(steps):
        later = " (later: --until stops before it)" * (number >= len(wanted))
        print(f"{step.stage.name:<9} {step.action:<7} {printable(step.reason)}{later}")
    if is_only_upgrade(record, wanted) and not overwrite:
        print(LEFT_AS_IT_IS)
    elif any(step.replaces for step in steps) and not overwrite:
        print("This replaces finished work, so it needs --overwrite.")
    sys.stdout.flush()  # the samples take a while
    try:
        found = estimate(prepared, steps)
    except DcseError as error:
        print(f"\nNo estimate: {printable(str(error))}")
        return
    if found:
        _print_estimate(found)
        if prepared.donor or any(step.action in ("resume", "update") for step in wanted):
            print("A stage that is partly done counts in full here.")


def _print_estimate(found: Estimate) -> None:
    counts = {"documents": found.documents, "words": found.words, "pairs": found.pairs}
    amounts = ", ".join(f"{_about(count)} {name}" for name, count in counts.items() if count is not None)
    print(f"\nAn estimate for about {amounts}, on {found.workers:,} worker{'s' * (found.workers > 1)} (--workers):")
    rows = [(stage, duration(seconds), _bytes(found.disk[stage])) for stage, seconds in found.seconds.items()]
    total = ("in all", duration(sum(found.seconds.values())), _bytes(sum(found.disk.values())))
    for row in (("stage", "time", "disk"), *rows, total):
        print("  {:<9} {:>12} {:>8}".format(*row))
    memory = _bytes(found.coordinator_memory), _bytes(found.worker_memory)
    print("Allow at least {} of memory for this process, and {} for each worker.".format(*memory))
    print("It is scaled from a sample on this machine, and may be off by a factor of two or more.")


def _about(amount: float) -> str:
    return f"{float(f'{amount:.2g}'):,.0f}"


def _bytes(amount: float) -> str:
    return f"{_about(max(amount / 1e6, 1))} MB" if amount < 1e9 else f"{amount / 1e9:,.{int(amount < 1e10)}f} GB"
