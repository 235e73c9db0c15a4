"""From what the user names (files, folders, globs, URLs) to a list of files."""

import glob
import os
import re
from collections.abc import Sequence
from typing import IO
from urllib.parse import unquote, urlsplit

from dcse_dist.errors import InputError
from dcse_dist.runtime.store.locations import open_location, storage_errors

_SILENT_SECONDS = 120  # before a web server is given up


def find_files(inputs: Sequence[str]) -> list[str]:
    """Absolute paths or full URLs: in the order of `inputs`, sorted within each, without repeats."""
    found: dict[str, None] = {}
    for name in inputs:
        try:
            found.update(dict.fromkeys(_expand(name)))
        except InputError:
            raise
        except Exception as error:  # each storage back end has exception types of its own
            raise InputError(f"{name}: cannot be listed: {error}") from error
    return list(found)


def is_web(path: str) -> bool:
    return path.startswith(("http://", "https://"))


def open_input(path: str) -> IO[bytes]:
    """A web server's file can only be read from start to end."""
    system, inner = open_location(path)
    if is_web(path):
        from aiohttp import ClientTimeout  # its default ends any download after five minutes

        patience = ClientTimeout(connect=_SILENT_SECONDS, sock_read=_SILENT_SECONDS)
        system = type(system)(block_size=0, client_kwargs={"timeout": patience})
    with storage_errors("read", path):
        try:
            file: IO[bytes] = system.open(inner, "rb")
        except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
            cause = error.__cause__ or error.strerror or type(error).__name__
            raise InputError(f"{path}: cannot be opened: {cause}") from error
    return file


def without_query(path: str) -> str:
    """The part of a location that ends in the file's name."""
    return unquote(urlsplit(path)._replace(query="", fragment="").geturl()) if is_web(path) else path


def shown_path(path: str) -> str:
    """As text that can be stored and printed: a byte that is not UTF-8 becomes \\xe9."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def _expand(name: str) -> list[str]:
    if not name:
        raise InputError("an input's name is empty")
    system, path = open_location(name if "://" in name else os.path.abspath(os.path.expanduser(name)))
    is_local = name.startswith("file://") or "://" not in name
    if is_web(name):
        return [name]  # fsspec would take a ? for a glob, and any links in the text for the files of a folder
    if "::" in name.partition("?")[0] and not is_local:
        raise InputError(f"{name}: chained URLs are not supported; give the files' own URL")
    if system.exists(path):  # tried first, as a real name may hold [ or ?
        matches = [path]
    elif not glob.has_magic(name):
        raise InputError(f"{name}: no such file or folder")
    elif is_local:
        pattern = os.path.expanduser(name.removeprefix("file://"))
        matches = [os.path.abspath(match) for match in glob.glob(pattern, recursive=True)]
    else:
        fixed = re.split(r"[*?[]", path)[0]
        matches = [match for match in system.glob(path) if not is_hidden(match, fixed.rpartition("/")[0])]

    files = set()
    for match in matches:
        if not system.isdir(match):
            files.add(match)
        else:
            inside = _walk(match) if is_local else system.find(match)
            files.update(file for file in inside if not is_hidden(file, match) and not file.endswith("/"))
    if not files:
        raise InputError(f"{name}: {'the folder has no files' if matches == [path] else 'no file matches'}")
    if is_local:
        return sorted(files)
    # A back end's own paths lack the protocol, and those of sftp:// and hdfs:// also the host.
    url, inner = name.rstrip("/"), path.rstrip("/")
    prefix = url.removesuffix(inner) if url.endswith(inner) else None
    return sorted(prefix + file if prefix else system.unstrip_protocol(file) for file in files)


def _walk(folder: str) -> list[str]:
    """Unlike fsspec's walk, this follows links to folders, which is how large corpora are often mounted."""

    def fail(error: OSError) -> None:
        raise error

    files: list[str] = []
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files += (os.path.join(parent, name) for name in names)
    return files


def is_hidden(path: str, folder: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in path[len(folder) :].split("/"))
