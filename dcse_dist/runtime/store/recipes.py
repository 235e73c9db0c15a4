"""What some output follows from. The plan and every partition decide by `Recipe.changes` what to do again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from dcse_dist.runtime.store.ids import fingerprint

Identity = Mapping[str, str]  # of a model: `name`, `checksum` and perhaps `version`. Only the checksum counts.


@dataclass(frozen=True)
class Change:
    kind: Literal["revision", "setting", "model", "input"]
    name: str
    text: str


@dataclass(frozen=True)
class Recipe:
    """All values are as JSON holds them."""

    revisions: Mapping[str, int] = field(default_factory=dict)  # by the part of the code that each stands for
    settings: Mapping[str, Any] = field(default_factory=dict)
    models: Mapping[str, Identity] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)  # the fingerprints of their recipes or their content

    @property
    def fingerprint(self) -> str:
        """Equal for two recipes between which nothing changes."""
        return fingerprint(self._ingredients())

    def changes(self, before: "Recipe") -> list[Change]:
        old, new = before._ingredients(), self._ingredients()
        changed = {
            kind: sorted(n for n in old[kind] | new[kind] if old[kind].get(n) != new[kind].get(n)) for kind in new
        }
        found = []
        for name in changed["revision"]:
            numbers = f"revision {old['revision'].get(name)} to {new['revision'].get(name)}"
            found.append(Change("revision", name, f"an upgrade changed the {name} ({numbers})"))
        for name in changed["setting"]:
            then, now = (values["setting"].get(name) for values in (old, new))
            found.append(Change("setting", name, f"{name} changed from {then} to {now}"))
        found += [Change("model", name, f"the {name} changed") for name in changed["model"]]
        return found + [Change("input", name, f"the output of {name} changed") for name in changed["input"]]

    def of(self, *sources: object) -> "Recipe":
        """The recipe of one partition: the stage's, with what this partition is made from as its only input."""
        return replace(self, inputs={"partition": fingerprint(*sources)})

    def without(self, *names: str) -> "Recipe":
        """For a partition that these revisions, settings or models have no part in."""
        parts = (self.revisions, self.settings, self.models)
        kept: list[Any] = [{name: value for name, value in part.items() if name not in names} for part in parts]
        return Recipe(kept[0], kept[1], kept[2], self.inputs)

    def _ingredients(self) -> dict[str, dict[str, Any]]:
        """A setting that is None is left out, so that a recipe from before it existed is the same."""
        return {
            "revision": dict(self.revisions),
            "setting": {name: value for name, value in self.settings.items() if value is not None},
            "model": {name: identity["checksum"] for name, identity in self.models.items()},
            "input": dict(self.inputs),
        }
