"""Progress on standard error: bars on a terminal, plain lines in a log."""

import bisect
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from rich import progress as bars
from rich.console import Console

_LINE_SECONDS = 15.0


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    if seconds >= 2 * 86_400:
        return f"{seconds / 86_400:,.0f} days"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


class Advance(Protocol):
    def __call__(self, amount: float, worked: bool = True) -> None:
        """Report an amount as done. Without `worked` it was found finished, and says nothing about the speed."""


class Pace:
    """Speed over the later half of the time so far, which forgets model loading and the first few workers."""

    def __init__(self, now: float) -> None:
        self._times, self._amounts = [now], [0.0]

    def add(self, now: float, amount: float) -> None:
        self._times.append(now)
        self._amounts.append(self._amounts[-1] + amount)

    def seconds_for(self, amount: float) -> float | None:
        base = bisect.bisect_right(self._times, (self._times[0] + self._times[-1]) / 2) - 1
        done = self._amounts[-1] - self._amounts[base]
        return amount * (self._times[-1] - self._times[base]) / done if done else None


class Progress:
    def __init__(self, quiet: bool = False) -> None:
        self.stage = "starting"
        self._quiet = quiet
        self._console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
        self._on_terminal = sys.stderr.isatty() and not quiet
        self._step: dict[str, Any] = {}

    def log(self, message: str) -> None:
        if self._on_terminal:
            self._console.print(message)
        elif not self._quiet:
            print(time.strftime("%Y-%m-%d %H:%M:%S"), message, file=sys.stderr, flush=True)

    def snapshot(self) -> dict[str, Any]:
        """What `dcse status` shows."""
        return {"stage": self.stage, **self._step}

    @contextmanager
    def step(self, name: str, total: float, done: float = 0) -> Iterator[Advance]:
        label, last_line = f"{self.stage}: {name}", time.monotonic()
        pace = Pace(last_line)
        columns = (bars.TextColumn(label), bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeElapsedColumn())
        bar = bars.Progress(*columns, bars.TextColumn("{task.description}"), console=self._console, transient=True)
        task = bar.add_task("", total=total)

        def advance(amount: float, worked: bool = True) -> None:
            nonlocal done, last_line
            done, now = done + amount, time.monotonic()
            if worked:
                pace.add(now, amount)
            left = pace.seconds_for(max(total - done, 0))
            self._step = {"step": name, "done": done / total if total else 1.0, "seconds_left": left}
            estimate = "" if left is None else f"about {duration(left)} left"
            bar.update(task, completed=done, description=estimate)
            if not self._on_terminal and now - last_line >= _LINE_SECONDS:
                self.log(f"{label} {self._step['done']:.0%}, {estimate}".removesuffix(", "))
                last_line = now

        advance(0, worked=False)
        if self._on_terminal:
            bar.start()
        try:
            yield advance
        finally:
            self._step = {}
            if self._on_terminal:
                bar.stop()
