"""Compiling the sampler once, beside the parser, so that the workers find its machine code on disk."""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from dcse_dist.errors import DcseError
from dcse_dist.model import estimator
from dcse_dist.model.items.given import with_ids
from dcse_dist.model.items.kind import label_trees
from dcse_dist.model.settings import FitSettings
from dcse_dist.model.shards import in_memory
from dcse_dist.model.workspace import Workspace
from dcse_dist.runtime.store.cache import cache_folder, fill_once
from dcse_dist.runtime.store.ids import fingerprint
from dcse_dist.settings import Settings

_DECISIVE = ("objective", "kernel", "sampler")  # for which code is compiled
_PROGRAM = (
    "import json, sys; sys.path[:] = sys.argv[2:]; from dcse_dist.method import warm_up; "
    "warm_up.finish_compiling(warm_up.Settings(**json.loads(sys.argv[1])), print)"
)


def begin_compiling(settings: Settings, log: Callable[[str], None]) -> None:
    """In a process that nothing waits for. It ends by itself within a minute."""
    if not _mark(settings).is_dir():
        log("Compiling the sampler meanwhile. That takes about half a minute, once.")
        command = [sys.executable, "-c", _PROGRAM, json.dumps(settings.values(_DECISIVE)), *map(str, sys.path)]
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def finish_compiling(settings: Settings, log: Callable[[str], None]) -> None:
    with suppress(DcseError):  # with a read-only cache, each worker compiles for itself
        fill_once(_mark(settings), lambda _: _fit_a_little(settings), lambda _: log("Waiting for the compiler."))


def _mark(settings: Settings) -> Path:
    """An empty folder in the cache says that this copy of the code has been compiled."""
    sources = [(str(file), file.stat().st_mtime_ns) for file in sorted(Path(__file__).parents[2].rglob("*.py"))]
    versions = (sys.version, metadata.version("numba"))
    return cache_folder() / "compiled" / fingerprint(sources, versions, settings.values(_DECISIVE))


def _fit_a_little(settings: Settings) -> None:
    def nodes(number: int) -> dict[str, list]:
        labels = [f"{place}-{number % (place + 5)}" for place in range(3)]
        return {"indexes": [0, 1, 2], "parents": [-1, 0, 0], "words": labels, "labels": labels}

    pairs, _ = label_trees(nodes, None, [(str(number), str(number + 1)) for number in range(200)])
    small = FitSettings(items="trees", rank=16, sweeps=1, **settings.values(_DECISIVE))
    estimator.fit(estimator.prepare(in_memory(with_ids(pairs)), None, small, Workspace.in_memory()))
