"""dcse fetch."""

import shlex
from argparse import Namespace
from pathlib import Path

from dcse_dist.cli.arguments import chosen_settings
from dcse_dist.corpus.fairy_tales import fetch_fairy_tales
from dcse_dist.model.features.vectors import load_vectors
from dcse_dist.parsing.models import ParserOptions, ensure_model, model_identity
from dcse_dist.runtime.progress import Progress
from dcse_dist.settings import resolve


def main(arguments: Namespace) -> None:
    log = Progress().log
    if arguments.thing == "fairy-tales":
        mirror = {"mirror": arguments.mirror} if arguments.mirror else {}
        path, stories = fetch_fairy_tales(Path(arguments.output), log=log, **mirror)
        print(f"{stories} stories are in {path}. Next: dcse run {shlex.quote(str(path))} -o runs/tales")
        return
    settings = resolve(chosen_settings(arguments))
    options = ParserOptions.of(settings)
    ensure_model(options, log)
    load_vectors(settings.vectors, log)
    print("{name} {version} is ready.".format(**model_identity(options)))
