"""Let a library load a file in a process of its own, with capped memory: a few kilobytes can unpack to any size."""

import os
import pickle
import resource
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar

from dcse_dist.corpus.limits import MAX_LOADED, MAX_LOADING_SECONDS, UnreadableFile
from dcse_dist.errors import DcseError

Result = TypeVar("Result")
_LEAN = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}


def confined(load: Callable[[str], Result], path: str, thing: str, fix: str) -> Result:
    """`load(path)`. The process imports the module of `load`, which should therefore import little."""
    command = [sys.executable, "-Pc", f"from {__name__} import serve; serve()"]
    environment = os.environ | _LEAN | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, input=pickle.dumps((load, path, thing)), capture_output=True, env=environment)
    if done.returncode < 0 or b"MemoryError" in done.stderr or b"PanicException" in done.stderr:
        limits = f"{MAX_LOADED:,} bytes of memory and {MAX_LOADING_SECONDS} seconds"
        raise UnreadableFile(f"the {thing} cannot be loaded within the limit of {limits}; {fix}")
    if done.returncode:
        raise DcseError(f"cannot start to read {path}: {done.stderr.decode(errors='replace')[-300:].strip()}")
    result: Result = pickle.loads(done.stdout)
    if isinstance(result, UnreadableFile | DcseError):
        raise result
    return result


def serve() -> None:
    load, path, thing = pickle.load(sys.stdin.buffer)
    for kind, wanted in ((resource.RLIMIT_DATA, MAX_LOADED), (resource.RLIMIT_CPU, MAX_LOADING_SECONDS)):
        allowed = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (wanted if allowed == resource.RLIM_INFINITY else min(wanted, allowed),) * 2)
    try:
        result = load(path)
    except (UnreadableFile, DcseError) as error:
        result = error
    except (MemoryError, ImportError):
        raise
    except Exception as error:  # each library has exception types of its own
        result = UnreadableFile(f"the {thing} is truncated or damaged ({str(error).strip() or type(error).__name__})")
    pickle.dump(result, sys.stdout.buffer)
