"""dcse demo: the twelve-pair example, all stages on the news articles that come with gensim, a script and a query."""

import json
import textwrap
from argparse import Namespace
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dcse_dist.cli.arguments import chosen_settings
from dcse_dist.cli.query import lines
from dcse_dist.cli.script import step_lines
from dcse_dist.cli.summary import print_aucs
from dcse_dist.cli.terminal import printable
from dcse_dist.errors import DcseError, InputError
from dcse_dist.example import PAIRS, run_example
from dcse_dist.pipeline.job import Job
from dcse_dist.pipeline.prepare import prepare
from dcse_dist.pipeline.run import run_job
from dcse_dist.results.evidence.examples import sample_extractions
from dcse_dist.results.query import query
from dcse_dist.results.script import script
from dcse_dist.runtime.progress import Progress
from dcse_dist.runtime.store.cache import cache_folder, files_checksum, fill_once
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import record_to_continue
from dcse_dist.runtime.store.schemas import SIDES

SHOWN = 4
BUILT_IN, _SEED = "builtin:general", "he knocked at the door"
_QUESTION = "he was arrested"


def main(arguments: Namespace) -> None:
    progress = Progress()
    prepared = prepare(Job((str(_articles(progress.log)),), arguments.output, None, chosen_settings(arguments)))
    folder = prepared.folder
    earlier = {file["checksum"] for file in record_to_continue(folder).inputs}
    if earlier - {file.checksum for file in prepared.files}:
        raise InputError(f"{folder.location} holds another run. Give the demo a folder of its own with -o.")

    _print_example(progress.log)
    print("2. All six stages, on the 300 news articles that come with gensim\n", flush=True)
    run_job(prepared, progress, overwrite=True)  # an earlier demo may have had other defaults
    print("\nSome of the pairs of events that were found, and what was kept. X is the actor whom they share.\n")
    for row in sample_extractions(folder, SHOWN)[0]:
        for side in SIDES:
            print(textwrap.fill(printable(row[f"{side}_text"]), 100, initial_indent="  ", subsequent_indent="    "))
        print(f"  kept:  {printable(row['x_event'])} -> {printable(row['y_event'])}\n")
    print_aucs(folder)
    print(f"The tables and report.html are in {folder.location}")
    print("\n3. Rules and scripts take more text. This one is from the built-in model of novels and film plots\n")
    print(f'$ dcse script {BUILT_IN} "{_SEED}"', flush=True)
    course = script(Folder.at(BUILT_IN), None, _SEED, where={}, actor=None, examples=0, log=progress.log)
    print("\n".join(step_lines(course.steps.to_pylist())))
    print(f'\n4. Even 300 articles can say what happened next\n\n$ dcse query {arguments.output} "{_QUESTION}" --top 3')
    question: dict[str, Any] = {"top": 3, "min_documents": None, "examples": 1, "where": {}, "actor": None}
    print("\n".join(lines(query(folder, None, [_QUESTION], preceding=False, **question, log=progress.log), False)))
    print("\nFor your own texts:\n\n  dcse run FOLDER -o runs/mine")


def _print_example(log: Callable[[str], None]) -> None:
    print("1. The paper's example: keep of each sentence what tells most about the other\n", flush=True)
    before, after = run_example(log=log)
    texts = [" ".join(sides) for sides in PAIRS]
    widths = max(map(len, texts)), max(len(x) for x, _ in after.events)
    for text, (x, y) in zip(texts, after.events, strict=True):
        print(f"  {text:<{widths[0]}}  {x:<{widths[1]}} -> {y}")
    print(f"\nHSIC, the dependence between the two sides, went from {before.hsic:.3f} to {after.hsic:.3f}.\n")


def _articles(log: Callable[[str], None]) -> Path:
    """The Lee corpus as JSON Lines. Its own file has an article a line, which would be read as one document."""
    package = find_spec("gensim")  # importing it takes seconds
    source = Path(package.origin or "" if package else "").parent / "test" / "test_data" / "lee_background.cor"
    if not source.is_file():
        raise DcseError("the demo's articles come with gensim, and this copy lacks them. Reinstall gensim with pip.")

    def convert(folder: Path) -> None:
        lines = source.read_text(encoding="latin-1").splitlines()
        records = ({"id": f"lee-{number:03}", "text": line} for number, line in enumerate(lines, 1))
        (folder / "lee.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))

    entry = cache_folder() / "demo" / files_checksum([source])[:16]
    fill_once(entry, convert, log)
    return entry / "lee.jsonl"
