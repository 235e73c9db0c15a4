"""Finding and downloading stanza's English models. Nothing here imports stanza, which takes seconds."""

import importlib.metadata
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from dcse_dist.errors import DcseError
from dcse_dist.runtime.store.cache import cache_folder, files_checksum, fill_once

TREE_PROCESSORS = "tokenize,mwt,pos,lemma,depparse"

_DOWNLOAD = "import sys, stanza; stanza.download('en', sys.argv[1], processors=sys.argv[2])"
# Only the coreference model knows which transformer it needs, and fetches it on being loaded.
_LOAD_ONCE = (
    "import sys, stanza; stanza.Pipeline("
    "'en', sys.argv[1], processors=sys.argv[2], download_method='reuse_resources', use_gpu=False)"
)


def processors(neural: bool) -> str:
    """The processors to load, with neural coreference or without."""
    return f"{TREE_PROCESSORS},coref" if neural else TREE_PROCESSORS


def model_folder(neural: bool) -> Path:
    """A folder of stanza resources that has all the processors."""
    if folder := _find(neural):
        return folder
    raise DcseError(
        f"stanza's English models are not in {_cache_entry(neural)}. "
        f"Run `{_command(neural)}`, or set DCSE_CACHE to a folder that has them."
    )


def transformer_cache(folder: Path) -> Path:
    """Where a download keeps the transformer, so that a copy of the folder is all that a node needs."""
    return folder / "transformers"


def identity(neural: bool) -> dict[str, str]:
    files = _model_files(model_folder(neural), neural)
    name = "stanza-en-coref" if neural else "stanza-en"
    return {"name": name, "version": _version(), "checksum": files_checksum(files)}


def fetch(neural: bool, log: Callable[[str], None]) -> None:
    if _find(neural):
        return
    entry = _cache_entry(neural)
    fill_once(entry, lambda folder: _download(folder, neural, log), log)
    if not _model_files(entry, neural):
        raise DcseError(f"stanza's models in {entry} are damaged. Delete that folder and try again.")


def _version() -> str:
    try:
        return importlib.metadata.version("stanza")
    except importlib.metadata.PackageNotFoundError:
        raise _not_installed("stanza") from None


def _not_installed(package: str) -> DcseError:
    return DcseError(f"{package} is not installed. In the clone of dcse-dist, run `pip install '.[stanza]'`.")


def _command(neural: bool) -> str:
    return "dcse fetch model --parser stanza" + " --coreference neural" * neural


def _cache_entry(neural: bool) -> Path:
    # stanza publishes new models with each minor release.
    release = ".".join(_version().split(".")[:2])
    return cache_folder() / "models" / (f"stanza-{release}" + "-coref" * neural)


def _find(neural: bool) -> Path | None:
    candidates = [_cache_entry(True)] if neural else [_cache_entry(False), _cache_entry(True)]
    for package in ("transformers", "peft") if neural else ():
        if importlib.util.find_spec(package) is None:
            raise _not_installed(package)
    if own := os.environ.get("STANZA_RESOURCES_DIR"):
        candidates.insert(0, Path(own))
    return next((folder for folder in candidates if _model_files(folder, neural)), None)


def _model_files(folder: Path, neural: bool) -> list[Path]:
    """The files that stanza will load according to the folder's index; none if any is missing."""
    files = set()
    try:
        index = json.loads((folder / "resources.json").read_text(encoding="utf-8"))["en"]
        defaults = index["packages"]["default"]
        for processor in processors(neural).split(","):
            package = defaults.get(processor) or defaults["optional"][processor]
            files.add(folder / "en" / processor / f"{package}.pt")
            for needed in index[processor][package].get("dependencies", ()):
                files.add(folder / "en" / needed["model"] / f"{needed['package']}.pt")
    except (OSError, ValueError, KeyError):
        return []
    return sorted(files) if all(file.is_file() for file in files) else []


def _download(folder: Path, neural: bool, log: Callable[[str], None]) -> None:
    size = "a few GB" if neural else "under 1 GB"
    log(f"Downloading stanza's English models ({size}, once) to {cache_folder()}")
    # stanza copies each model out of the hub's cache, which would then hold a second copy for good.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        _run(_DOWNLOAD, folder, neural, hub_cache=Path(scratch))
    if neural:
        log("Downloading the transformer of the coreference model")
        _run(_LOAD_ONCE, folder, neural, hub_cache=transformer_cache(folder))


def _run(program: str, folder: Path, neural: bool, hub_cache: Path) -> None:
    """In a process of its own: the hub's client reads its cache's place once, when it is imported."""
    done = subprocess.run(
        [sys.executable, "-P", "-c", program, str(folder), processors(neural)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        env=os.environ | {"HF_HUB_CACHE": str(hub_cache)},
    )
    if done.returncode != 0:
        last_line = (done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
        raise DcseError(
            f"Could not download stanza's English models: {last_line[:300]}\n"
            f"Run `{_command(neural)}` on a machine with a network, and copy its cache folder to "
            f"{cache_folder()}."
        )
