"""Which parser a run uses, and getting and identifying its model. Importing this loads no parser."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from dcse_dist.parsing import spacy_models, stanza_models
from dcse_dist.runtime.store.cache import files_checksum
from dcse_dist.settings import Settings


@dataclass(frozen=True)
class ParserNeeds:
    gibibytes: int  # of a worker with its parser
    partition_characters: int  # a minute's work at most, on one core
    seconds_a_character: float  # the time limit; far above need, so that a slow node rejects no sound document


_DEFAULT = ParserNeeds(2, 1_000_000, 0.001)
_TRANSFORMER = ParserNeeds(4, 100_000, 0.05)  # stanza, or a spaCy pipeline that may be as large
# stanza's coreference model is xlm-roberta-large, reported at 3.6 GB before any text and 65 words a second.
_NEURAL_COREFERENCE = ParserNeeds(8, 20_000, 0.05)


@dataclass(frozen=True)
class ParserOptions:
    parser: str = "spacy"  # or "stanza"
    coreference: str = "rules"  # or "neural"
    parser_model: str | None = None  # the name or folder of a spaCy pipeline, if not the default

    @classmethod
    def of(cls, settings: Settings) -> "ParserOptions":
        return cls(settings.parser, settings.coreference, settings.parser_model)

    @property
    def spacy_model(self) -> str:
        return self.parser_model or spacy_models.DEFAULT_MODEL

    @property
    def needs(self) -> ParserNeeds:
        if self.parser == "stanza":
            return _NEURAL_COREFERENCE if self.coreference == "neural" else _TRANSFORMER
        return _DEFAULT if self.spacy_model == spacy_models.DEFAULT_MODEL else _TRANSFORMER


def ensure_model(options: ParserOptions, log: Callable[[str], None]) -> None:
    """Download the parser's model unless this machine has it. For the coordinator, not for workers."""
    if options.parser == "stanza":
        stanza_models.fetch(options.coreference == "neural", log)
    else:
        spacy_models.fetch_model(options.spacy_model, log)


def model_identity(options: ParserOptions) -> dict[str, str]:
    """The model's name, version and checksum: equal on two machines that have the same model."""
    if options.parser == "stanza":
        return stanza_models.identity(options.coreference == "neural")
    folder = spacy_models.model_folder(options.spacy_model)
    meta = json.loads((folder / "meta.json").read_text(encoding="utf-8"))
    # Hidden files are a file manager's, not the model's.
    files = sorted(path for path in folder.rglob("[!.]*") if path.is_file())
    return {"name": f"{meta['lang']}_{meta['name']}", "version": meta["version"], "checksum": files_checksum(files)}
