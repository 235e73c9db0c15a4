"""Progress on standard error: bars on a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich import progress as bars
from rich.console import Console

_LINE_SECONDS = 15.0


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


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
    def step(self, name: str, total: float, done: float = 0) -> Iterator[Callable[[float], None]]:
        """Yields the function that reports an amount of work done."""
        label, began, at_start = f"{self.stage}: {name}", time.monotonic(), done
        last_line = began
        columns = (bars.TextColumn(label), bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeElapsedColumn())
        bar = bars.Progress(*columns, bars.TextColumn("{task.description}"), console=self._console, transient=True)
        task = bar.add_task("", total=total, completed=done)

        def advance(amount: float) -> None:
            nonlocal done, last_line
            done, now = done + amount, time.monotonic()
            left = max(total - done, 0) * (now - began) / (done - at_start) if done > at_start else None
            self._step = {"step": name, "done": done / total if total else 1.0, "seconds_left": left}
            estimate = "" if left is None else f"about {duration(left)} left"
            bar.update(task, completed=done, description=estimate)
            if not self._on_terminal and now - last_line >= _LINE_SECONDS:
                self.log(f"{label} {self._step['done']:.0%}, {estimate}")
                last_line = now

        advance(0)
        if self._on_terminal:
            bar.start()
        try:
            yield advance
        finally:
            self._step = {}
            if self._on_terminal:
                bar.stop()
