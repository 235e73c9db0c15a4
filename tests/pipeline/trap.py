"""Holds real processes at a chosen file operation, and keeps a journal of what they write.

It works through a sitecustomize module and Python's audit events, so the product has no hook for it.
An operation is "write PATH", just before a finished file is renamed into place, or "read PATH".
"""

import os
import re
import sys
import time
from pathlib import Path


class Trap:
    def __init__(self, folder):
        self._folder = Path(folder)
        (self._folder / "held").mkdir(parents=True, exist_ok=True)
        (self._folder / "journal").touch()

    def environment(self):
        program = f"import runpy\nrunpy.run_path({__file__!r})['Trap']({str(self._folder)!r}).install()\n"
        (self._folder / "sitecustomize.py").write_text(program)
        return {"PYTHONPATH": os.pathsep.join(filter(None, [str(self._folder), os.environ.get("PYTHONPATH")]))}

    def hold(self, operation, after=""):
        """From now on, hold whoever comes to `operation`, once a file like `after` is written. Both are patterns."""
        (self._folder / "next").write_text(f"{time.monotonic_ns()}\n{operation}\n{after}")
        (self._folder / "next").replace(self._folder / "gate")

    def release(self):
        (self._folder / "gate").unlink(missing_ok=True)

    def held(self):
        """The ids of the processes that have come to the present hold."""
        prefix = self._gate().partition("\n")[0] + "-"
        return [int(name.removeprefix(prefix)) for name in os.listdir(self._folder / "held") if name.startswith(prefix)]

    def written(self, run):
        """The files written in `run` so far, in order."""
        paths = (self._folder / "journal").read_text().splitlines()
        return [path.removeprefix(f"{run}/") for path in paths if path.startswith(f"{run}/")]

    def install(self):
        def hook(event, arguments):
            if event == "os.rename" and "/work/tmp/" in str(arguments[0]):
                self._arrive(f"write {arguments[1]}")
                with (self._folder / "journal").open("a") as journal:
                    journal.write(f"{arguments[1]}\n")
            elif event == "open" and str(arguments[0]).endswith((".parquet", ".npz")):
                self._arrive(f"read {arguments[0]}")

        sys.addaudithook(hook)

    def _arrive(self, operation):
        while gate := self._gate():
            number, pattern, after = gate.split("\n")
            if not (re.search(pattern, operation) and re.search(after, (self._folder / "journal").read_text())):
                return
            (self._folder / "held" / f"{number}-{os.getpid()}").touch()
            time.sleep(0.02)

    def _gate(self):
        try:
            return (self._folder / "gate").read_text()
        except FileNotFoundError:
            return ""
