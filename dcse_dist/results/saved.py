"""A model, opened on this machine with the word vectors and the parser that it needs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from dcse_dist.errors import InputError
from dcse_dist.events.pairing import EventOptions
from dcse_dist.model.features.vectors import Vectors, find_vectors, load_vectors
from dcse_dist.model.features.vocabulary import Vocabulary
from dcse_dist.model.fitted import Model
from dcse_dist.model.items import kind_of
from dcse_dist.model.items.kind import Kind, Reading
from dcse_dist.model.scorer import link_scores, whole_scores
from dcse_dist.parsing.models import ParserOptions, ensure_model, model_identity
from dcse_dist.parsing.spacy_models import find_model
from dcse_dist.results.stored_model import load_model
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.runtime.store.schemas import SIDES

_TREE = ("parents", "words", "labels", "slot", "negated")


@dataclass(frozen=True)
class SavedModel:
    model: Model
    vectors: Vectors
    reading: Reading | None  # with this machine's parser; None unless the items are text

    @classmethod
    def open(cls, folder: Folder, vectors: str | None, log: Callable[[str], None]) -> "SavedModel":
        """Other vectors would make every score meaningless; another parser model only changes some trees."""
        model = load_model(folder)
        found = load_vectors(vectors, log) if vectors else model.own_vectors or find_vectors(model.vectors, log)
        if found.identity["checksum"] != model.vectors["checksum"]:
            raise InputError(
                f"{vectors} are not the word vectors that the model was fitted with, {model.vectors['name']}"
            )
        if not kind_of(model.settings.items).is_text:
            return cls(model, found, None)
        pipeline = model.parser.get("parser_model")
        pipeline = pipeline if pipeline and find_model(pipeline) else None  # the default stands in for a missing one
        parser = ParserOptions(model.parser["parser"], "rules", pipeline)  # one sentence needs no neural coreference
        fitted_with = ParserOptions(model.parser["parser"], model.parser["coreference"], pipeline)
        ensure_model(fitted_with, log)
        if "checksum" in model.parser and (own := model_identity(fitted_with))["checksum"] != model.parser["checksum"]:
            then, now = ("{name} {version} ({checksum:.12})".format(**identity) for identity in (model.parser, own))
            log(f"Warning: the model was fitted on trees from {then}, and this machine has {now}. Scores may differ.")
        settings = load_record(folder).settings
        events = EventOptions(settings["unit"], protagonist=model.protagonist, in_story=not settings["pair_columns"])
        return cls(model, found, Reading(parser, model_identity(parser), events))

    @property
    def kind(self) -> Kind:
        return kind_of(self.model.settings.items)

    @property
    def parser(self) -> ParserOptions:
        if self.reading is None:
            raise InputError(f"the model was fitted on {self.model.settings.items}, so it cannot read text")
        return self.reading.parser

    def vocabulary(self, pairs: pa.Table) -> Vocabulary:
        return self.model.vocabulary(pairs, self.vectors)

    def odds(self, asked: pa.Table, others: pa.Table, preceding: bool, whole: bool = False) -> np.ndarray:
        """(asked, others): how well each of the other trees follows, or precedes. `whole` gives `whole_score`."""
        rows = np.indices((len(asked), len(others))).reshape(2, -1)
        return self.odds_at(asked, others, rows, preceding, whole).reshape(len(asked), len(others))

    def odds_at(
        self, asked: pa.Table, others: pa.Table, rows: np.ndarray, preceding: bool, whole: bool = False
    ) -> np.ndarray:
        """As `odds`, for some pairs alone. `rows` is (2, pairs)."""
        if not rows.size:
            return np.zeros(0)
        sides = zip(SIDES[::-1] if preceding else SIDES, (asked, others), rows, strict=True)
        pairs = pa.table({f"{side}_{name}": trees[name].take(own) for side, trees, own in sides for name in _TREE})
        with threadpool_limits(1):
            return (whole_scores if whole else link_scores)(self.model, self.vocabulary(pairs), pairs)
