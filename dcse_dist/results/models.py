"""The models that a question may need. Each is loaded when it is first used, since that is most of the wait."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from dcse_dist.errors import InputError
from dcse_dist.results.known import Known
from dcse_dist.results.labelled import merges_of
from dcse_dist.results.question import Asked
from dcse_dist.results.reading import finished_record
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.settings import APPLY, NO_BACKGROUND, Settings

if TYPE_CHECKING:
    from dcse_dist.results.saved import SavedModel

_AFTER_A_PASSIVE = frozenset({"as", "at", "by", "for", "from", "in", "of", "on", "to", "with"})


def general_beside(own: "SavedModel", settings: Mapping[str, Any]) -> list["SavedModel"]:
    """The built-in model, if the run uses a background and has the same vectors."""
    from dcse_dist.results.stored_model import load_model

    if settings.get("background") == NO_BACKGROUND:
        return []
    model = load_model(Folder.at(Settings.background))
    return [replace(own, model=model)] * (model.vectors["checksum"] == own.model.vectors["checksum"])


class Models:
    def __init__(self, folder: Folder, vectors: str | None, log: Callable[[str], None]) -> None:
        self._folder, self._vectors, self._log = folder, vectors, log
        self.is_fitted = not load_record(folder).is_finished(APPLY)
        self._settings = (finished_record(folder, "report") if self.is_fitted else load_record(folder)).settings
        self._items = self._settings.get("items", Settings.items)
        self.known = Known(folder if self.is_fitted else Folder.at(Settings.background))

    def asked(self, text: str) -> Asked:
        """An event that the run knows gets the run's own tree, however it was worded, and so the same answers."""
        if self._items != Settings.items:
            from dcse_dist.results.typed import AskedItem

            item = AskedItem.read(self._folder, self._items, text)
            return replace(item, tree=self._merged(item.tree, text).tree)
        if self._settings["pair_columns"]:
            return self._merged(Asked.of(self.own, text, True).tree, text)
        first, *rest = text.lower().strip(" .").split() or [""]
        if _AFTER_A_PASSIVE.issuperset(rest[:1]) and self.known.is_mostly_undergone(first):
            text = f"he was {text}"
        if (tree := self.known.tree_of(text)) is not None:
            return Asked(tree)
        parsed = self._merged(Asked.of(self.own, text).tree, text)
        return Asked(pa.concat_tables([self.known.trees([parsed.written]), parsed.tree])[:1])

    def _merged(self, tree: pa.Table, text: str) -> Asked:
        tree = merges_of(self._folder).applied(tree)
        if not any(tree["labels"][0].as_py()):
            raise InputError(f"{text!r} is not counted in this run: its --merge table drops that event")
        return Asked(tree)

    @cached_property
    def own(self) -> "SavedModel":
        """The output of `dcse apply` has none, so the built-in one stands in."""
        from dcse_dist.results.saved import SavedModel

        place = (self._folder, self._vectors) if self.is_fitted else (Folder.at(Settings.background), None)
        return SavedModel.open(*place, self._log)

    @cached_property
    def _general(self) -> list["SavedModel"]:
        return general_beside(self.own, self._settings) if self.is_fitted else []

    def ranking(self) -> list["SavedModel"]:
        """The run's own, and the built-in one if it has the same vectors. Only text has counts that need help."""
        return [self.own, *self._general] if self._items == Settings.items else []
