"""Which parser a run uses, and getting and identifying its model. Importing this loads no parser."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dcse_dist.errors import DcseError, InputError
from dcse_dist.parsing import spacy_models, stanza_models
from dcse_dist.runtime.store.cache import cache_folder, files_checksum


@dataclass(frozen=True)
class Needs:
    gibibytes: int  # of a worker with its parser
    partition_characters: int  # a minute's work at most, on one core
    tokens_a_second: int  # on one core; measured for spaCy alone


# stanza's coreference model is xlm-roberta-large, reported at 3.6 GB before any text and 65 words a second.
_NEEDS = {
    ("spacy", "rules"): Needs(2, 1_000_000, 33_000),
    ("stanza", "rules"): Needs(4, 100_000, 300),
    ("stanza", "neural"): Needs(8, 20_000, 65),
}


@dataclass(frozen=True)
class ParserOptions:
    parser: str = "spacy"  # or "stanza"
    coreference: str = "rules"  # or "neural"

    def __post_init__(self) -> None:
        if self.parser not in ("spacy", "stanza"):
            raise InputError(f"Unknown parser {self.parser!r}: choose spacy or stanza.")
        if self.coreference not in ("rules", "neural"):
            raise InputError(f"Unknown coreference {self.coreference!r}: choose rules or neural.")
        if self.coreference == "neural" and self.parser != "stanza":
            raise InputError("Neural coreference is stanza's: add `--parser stanza`.")

    @property
    def needs(self) -> Needs:
        return _NEEDS[self.parser, self.coreference]


def ensure_model(options: ParserOptions, log: Callable[[str], None]) -> None:
    """Download the parser's model unless this machine has it. For the coordinator, not for workers."""
    if options.parser == "stanza":
        stanza_models.fetch(options.coreference == "neural", log)
    else:
        spacy_models.fetch_model(spacy_models.DEFAULT_MODEL, log)


def model_identity(options: ParserOptions) -> dict[str, str]:
    """The model's name, version and checksum: equal on two machines that have the same model."""
    if options.parser == "stanza":
        return stanza_models.identity(options.coreference == "neural")
    folder = spacy_folder()
    meta = json.loads((folder / "meta.json").read_text(encoding="utf-8"))
    # Hidden files are a file manager's, not the model's.
    files = sorted(path for path in folder.rglob("[!.]*") if path.is_file())
    return {
        "name": spacy_models.DEFAULT_MODEL,
        "version": meta["version"],
        "checksum": files_checksum(files),
    }


def spacy_folder() -> Path:
    if folder := spacy_models.find_model(spacy_models.DEFAULT_MODEL):
        return folder
    raise DcseError(
        f"The spaCy model {spacy_models.DEFAULT_MODEL} is neither installed nor in {cache_folder()}. "
        "Run `dcse fetch model`, or set DCSE_CACHE to a folder that has it."
    )
