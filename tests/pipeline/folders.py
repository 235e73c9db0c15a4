"""What a command did, or would do, to a run folder."""

import json


def stamps(folder, *parts):
    """Tells a file from one that was written again, even with the same content."""
    files = (file for part in parts or ["."] for file in (folder / part).rglob("*") if file.is_file())
    return {str(file.relative_to(folder)): (file.stat().st_ino, file.stat().st_mtime_ns) for file in files}


def actions(dry_run):
    return [line.split()[1] for line in dry_run.splitlines()[:6]]


def recorded(run, stage):
    return json.loads((run / "run.json").read_text())["stages"][stage]
