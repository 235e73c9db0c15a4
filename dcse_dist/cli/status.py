"""dcse status."""

import json
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from dcse_dist.runtime.progress import duration
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.lease import last_holder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.settings import APPLY, STAGES


def main(arguments: Namespace) -> None:
    status = read_status(Folder.at(arguments.run))
    print(json.dumps(status, indent=2) if arguments.json else "\n".join(_lines(status)))


def read_status(folder: Folder) -> dict[str, Any]:
    record, (holder, alive) = load_record(folder), last_holder(folder)
    running = {"host": holder["host"], "pid": holder["pid"], **holder["progress"]} if holder and alive else None
    stages = {}
    for stage in (*STAGES[:2], APPLY) if APPLY in record.stages else STAGES:
        entry = record.stages.get(stage)
        state = "not started" if entry is None else "finished" if entry.finished else "not finished"
        if running and running["stage"] == stage and state != "finished":
            state = "running"
        stages[stage] = {"state": state} | {key: asdict(entry)[key] for key in ("seconds", "counts") if entry}
    return {"run": folder.location, "running": running, "error": holder and holder.get("error"), "stages": stages}


def _lines(status: dict[str, Any]) -> list[str]:
    lines = [status["run"]]
    if running := status["running"]:
        now = running["stage"] + (f", {running['step']} {running['done']:.0%}" if "step" in running else "")
        left = running.get("seconds_left")
        lines.append(f"Running as process {running['pid']} on {running['host']}: {now}")
        lines[-1] += "" if left is None else f", about {duration(left)} left"
    elif status["error"]:
        lines.append(f"Stopped by an error: {status['error']}")
    elif any(entry["state"] != "finished" for entry in status["stages"].values()):
        lines.append(
            f"Not running. The same `dcse {APPLY if APPLY in status['stages'] else 'run'}` command resumes it."
        )
    for stage, entry in status["stages"].items():
        finished = entry["state"] == "finished"
        lines.append(f"{stage:<9} {entry['state']}" + (f" in {duration(entry['seconds'])}" if finished else ""))
        counts = sorted(entry.get("counts", {}).items(), key=lambda item: (":" in item[0], -item[1]))
        lines += [f"{count:>15,}  {name}" for name, count in counts]
    return lines
