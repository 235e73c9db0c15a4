"""A run's or an export's model, opened on this machine with the word vectors and the parser that it needs."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from dcse_dist.errors import InputError
from dcse_dist.kernels.kernel import COSINE
from dcse_dist.kernels.vectors import WordVectors, find_vectors, load_vectors
from dcse_dist.knowledge.results import finished_record
from dcse_dist.parsing.models import ParserOptions, ensure_model, model_identity
from dcse_dist.runtime.folder import Folder
from dcse_dist.scoring.model import Model
from dcse_dist.scoring.vocabulary import Vocabulary, count_words


@dataclass(frozen=True)
class SavedModel:
    model: Model
    vectors: WordVectors
    parser: ParserOptions
    parser_model: dict[str, str]  # the identity of this machine's

    @classmethod
    def open(cls, folder: Folder, vectors: str | None, log: Callable[[str], None]) -> "SavedModel":
        """Other vectors would make every score meaningless; another parser model only changes some trees."""
        model = load_model(folder)
        found = load_vectors(vectors, log) if vectors else find_vectors(model.vectors, log)
        if found.identity["checksum"] != model.vectors["checksum"]:
            raise InputError(
                f"{vectors} are not the word vectors that the model was fitted with, {model.vectors['name']}"
            )
        parser = ParserOptions(model.parser["parser"])  # a single sentence needs no neural coreference
        fitted_with = ParserOptions(model.parser["parser"], model.parser["coreference"])
        ensure_model(fitted_with, log)
        if "checksum" in model.parser and (own := model_identity(fitted_with))["checksum"] != model.parser["checksum"]:
            then, now = ("{name} {version} ({checksum:.12})".format(**identity) for identity in (model.parser, own))
            log(f"Warning: the model was fitted on trees from {then}, and this machine has {now}. Scores may differ.")
        return cls(model, found, parser, model_identity(parser))

    def vocabulary(self, pairs: pa.Table) -> Vocabulary:
        return Vocabulary.look_up(count_words([pairs])["word"].combine_chunks(), self.vectors, self.model.stop_words)


def load_model(folder: Folder) -> Model:
    """Without its pivots, as an export holds it: a run and its export then agree to the last bit."""
    finished_record(folder, "fit")
    try:
        return without_pivots(Model.load(lambda name: folder.read(f"model/{name}")))
    except (ValueError, KeyError, TypeError, EOFError) as error:
        raise folder.damaged("model", error) from None


def without_pivots(model: Model) -> Model:
    """The same cosine model on axes that come from all pairs together. Other kernels need their pivots.

    A pivot is the sum of one training subtree's word vectors, and those words can be recovered from it.
    The rows of L^-1 P are orthonormal, so any rotation of them is a set of pivots whose factor is I.
    """
    mapping, identity = model.mapping, np.eye(model.mapping.rank)
    if mapping.kernel.kind != COSINE or np.array_equal(mapping.factor, identity):
        return model
    axes = np.linalg.svd(model.whole_moment)[0]
    return replace(
        model,
        mapping=replace(mapping, pivots=axes.T @ mapping.inverse @ mapping.pivots, factor=identity),
        goal=model.goal._replace(field=axes.T @ model.goal.field @ axes, means=model.goal.means @ axes),
        whole_moment=axes.T @ model.whole_moment @ axes,
        whole_means=model.whole_means @ axes,
    )
