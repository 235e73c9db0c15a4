"""What made a result, so that it can be cited and made again."""

import json
import posixpath

from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import fingerprint
from dcse_dist.runtime.store.record import load_record
from dcse_dist.version import __version__

_PATHS = ("vectors", "prior", "background", "merge", "metadata", "parser_model")


def shared_settings(settings: dict) -> dict:
    """With the last part of each path."""
    return settings | {name: posixpath.basename(path.rstrip("/")) for name in _PATHS if (path := settings.get(name))}


def provenance(folder: Folder, command: str = "", is_shared: bool = False) -> dict[str, str]:
    """It has no whole path; run.json has those. What `is_shared` knows the inputs by their checksum alone."""
    record = load_record(folder)
    settings = {name: value for name, value in shared_settings(record.settings).items() if value is not None}
    facts = {"written by": f"dcse-dist {__version__}", "command": command}
    facts["run"] = "" if is_shared else posixpath.basename(folder.location)
    facts["run made by"] = f"dcse-dist {record.libraries.get('dcse-dist', '?')}"
    if files := record.inputs:
        paths = [file["path"].partition("?")[0].split("/") for file in files]
        common = [part for part in posixpath.commonprefix(paths) if part and not is_shared][-1:]
        size, checksum = sum(file["size"] for file in files), fingerprint(sorted(file["checksum"] for file in files))
        facts["inputs"] = ", ".join([*common, f"files: {len(files):,}", f"bytes: {size:,}", f"checksum: {checksum}"])
    facts["parser"] = "{name} {version}".format(**record.parser) if record.parser else ""
    facts["settings"] = json.dumps(settings, ensure_ascii=False)
    return {name: text for name, text in facts.items() if text}
