"""Finding and downloading spaCy models, which serve both as parser and as word vectors.

Nothing here imports spaCy, which takes seconds.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from dcse_dist.errors import DcseError, InputError
from dcse_dist.runtime.store.cache import cache_folder, fill_once

DEFAULT_MODEL = "en_core_web_lg"
# Every spaCy 3.8.x runs the models of 3.8.0. One version for all makes parses agree between machines.
VERSION = "3.8.0"
DOWNLOAD_MEGABYTES = {"en_core_web_lg": 400, "en_core_web_md": 35, "en_core_web_sm": 13, "en_core_web_trf": 460}

_CONDA_CLIENTS = ("micromamba", "mamba", "conda")


def find_model(name: str) -> Path | None:
    """The folder that `spacy.load` takes: the one named, that of the installed package, or the copy in the cache."""
    if not name.isidentifier():
        return Path(name) if _is_model(Path(name)) else _data_folder(Path(name), "*")
    spec = importlib.util.find_spec(name)
    for package in (spec and spec.submodule_search_locations) or ():
        if folder := _data_folder(Path(package), name):
            return folder
    return _cache_entry(name) if _is_model(_cache_entry(name)) else None


def model_folder(name: str) -> Path:
    """Like `find_model`, where a missing model is an error."""
    if folder := find_model(name):
        return folder
    if name not in DOWNLOAD_MEGABYTES:
        raise InputError(f"{name} is neither an installed spaCy pipeline nor a folder with its config.cfg.")
    raise DcseError(
        f"The spaCy model {name} is neither installed nor in {cache_folder()}. "
        "Run `dcse fetch model`, or set DCSE_CACHE to a folder that has it."
    )


def fetch_model(name: str, log: Callable[[str], None]) -> Path:
    """Like `find_model`, but download a missing model, one of `DOWNLOAD_MEGABYTES`, into the cache."""
    if name not in DOWNLOAD_MEGABYTES:
        return model_folder(name)
    entry = _cache_entry(name)
    if find_model(name) is None:
        fill_once(entry, lambda folder: _download(name, folder, log), log)
    if found := find_model(name):
        return found
    raise DcseError(f"The spaCy model in {entry} is damaged. Delete that folder and try again.")


def _cache_entry(name: str) -> Path:
    return cache_folder() / "models" / f"{name}-{VERSION}"


def _is_model(folder: Path) -> bool:
    return (folder / "config.cfg").is_file()


def _data_folder(package: Path, name: str) -> Path | None:
    return next((config.parent for config in sorted(package.glob(f"{name}-*/config.cfg"))), None)


def _download(name: str, folder: Path, log: Callable[[str], None]) -> None:
    log(f"Downloading the spaCy model {name} (about {DOWNLOAD_MEGABYTES[name]} MB, once) to {cache_folder()}")
    failures = []
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        prefix = Path(scratch, "prefix")
        for client, command in _commands(name, prefix):
            shutil.rmtree(prefix, ignore_errors=True)
            log(f"Trying {client}")
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
                env=os.environ | {"NO_COLOR": "1", "CONDA_REGISTER_ENVS": "false"},
            )
            # Where the package lands depends on the client, and on whether it knows a Python version.
            data = next(filter(None, (_data_folder(package, name) for package in prefix.rglob(name))), None)
            if done.returncode == 0 and data:
                for item in list(data.iterdir()):
                    item.rename(folder / item.name)
                return
            last_line = (done.stdout.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
            failures.append(f"  {client}: {last_line.strip()[:300]}\n")
    raise DcseError(
        f"Could not download the spaCy model {name}.\n{''.join(failures)}"
        f"Install it with `python -m spacy download {name}` or with "
        f"`conda install -c conda-forge spacy-model-{name}={VERSION}`. Without a network, run "
        f"`dcse fetch model` on another machine and copy its cache folder to {cache_folder()}."
    )


def _commands(name: str, prefix: Path) -> Iterator[tuple[str, list[str]]]:
    # --direct skips spaCy's compatibility table, which it requests without a time limit. The other
    # options go to pip, whose defaults spend minutes on a host that a firewall hides.
    spacy = [sys.executable, "-P", "-m", "spacy", "download", f"{name}-{VERSION}", "--direct"]
    impatient = ["--retries", "1", "--timeout", "10"] if importlib.util.find_spec("pip") else []
    yield "spacy download", [*spacy, "--no-deps", "--target", str(prefix), *impatient]
    for client in _CONDA_CLIENTS:
        if program := shutil.which(client):
            create = [program, "create", "--yes", "--prefix", str(prefix), "--no-deps"]
            channel = ["--override-channels", "--channel", "conda-forge"]
            # conda will not place a Python package in a prefix that has no Python.
            yield client, [*create, *channel, "python", f"spacy-model-{name}={VERSION}"]
