"""A job: inputs, a run folder and settings, from a TOML file or from the caller."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dcse_dist.errors import InputError
from dcse_dist.runtime.store.migrations import current_settings
from dcse_dist.settings import NO_BACKGROUND, OPTIONS, check, unknown

_PLACES = ("inputs", "output", "from")
_GROUPS = sorted({option.group for option in OPTIONS.values()})


@dataclass(frozen=True)
class Job:
    inputs: tuple[str, ...] = ()
    output: str | None = None
    donor: str | None = None  # another run, whose unchanged partitions are reused
    chosen: Mapping[str, Any] = field(default_factory=dict)  # the settings that the user gave
    notices: tuple[str, ...] = ()  # of what had to change in a job file

    def overridden_by(self, other: "Job") -> "Job":
        chosen = dict(self.chosen)
        if other.chosen.keys() & {"scheduler", "scheduler_file"}:
            chosen |= {"scheduler": None, "scheduler_file": None}
        return Job(
            other.inputs or self.inputs,
            other.output or self.output,
            other.donor or self.donor,
            chosen | {**other.chosen},
            self.notices + other.notices,
        )


def load_job(path: str) -> Job:
    """Keys are the flags' names, with - or _, at the top or in their group's table.

    A relative path in the file starts at the file's folder.
    """
    try:
        content = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        values, notice = current_settings(_flatten(content))
        return replace(_job(values, Path(path).absolute().parent), notices=(f"{path}: {notice}.",) if notice else ())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: a job file must be saved as UTF-8") from None
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"{path}: {error}") from None


def _flatten(content: dict[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in content.items():
        if isinstance(value, dict) and key not in _GROUPS:
            raise InputError(unknown(key, _GROUPS).replace("setting", "table", 1))
        for name, item in value.items() if isinstance(value, dict) else [(key, value)]:
            name = name.replace("-", "_")
            if name not in OPTIONS and name not in _PLACES:
                raise InputError(unknown(name, [*OPTIONS, *_PLACES]))
            if name in values:
                raise InputError(f"{name} is set twice")
            values[name] = item
    return values


def _job(values: dict[str, Any], folder: Path) -> Job:
    def place(name: str, value: Any) -> str:
        if not isinstance(value, str) or not value:
            raise InputError(f"{name} must be a path in quotes, not {value!r}")
        return value if "://" in value else os.path.normpath(folder / os.path.expanduser(value))

    inputs = values.pop("inputs", [])
    output, donor = (place(name, values.pop(name)) if name in values else None for name in ("output", "from"))
    chosen = {name: check(name, value) for name, value in values.items()}
    for name in chosen.keys() & {"scheduler_file", "metadata", "merge"}:
        chosen[name] = place(name, chosen[name])
    for name in chosen.keys() & {"prior", "background"}:
        if not chosen[name].startswith("builtin:") and chosen[name] != NO_BACKGROUND:
            chosen[name] = place(name, chosen[name])
    for name in chosen.keys() & {"vectors", "parser_model"}:
        if "/" in chosen[name] or (folder / chosen[name]).exists():
            chosen[name] = place(name, chosen[name])
    paths = tuple(place("inputs", item) for item in (inputs if isinstance(inputs, list) else [inputs]))
    return Job(paths, output, donor, chosen)
