"""The command line's grammar. Importing this loads no heavy library, so `--help` answers at once."""

import argparse
from collections.abc import Collection
from typing import Any

from dcse_dist.settings import APPLY_SETTINGS, OPTIONS, PRESETS, Settings
from dcse_dist.version import __version__

_MODEL = "a run folder, an export, builtin:general or builtin:fiction"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="dcse", description="Learn what follows what from text.")
    parser.add_argument("--version", action="version", version=f"dcse-dist {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    demo = command("demo", "run the paper's example, then the whole pipeline on 300 news articles")
    demo.add_argument("-o", "--output", default="dcse-demo", metavar="RUN", help="the run folder (default: dcse-demo)")
    _add_settings(demo, {"workers"})

    run = command("run", "run all stages; the same command again resumes")
    run.add_argument("inputs", nargs="*", metavar="INPUT", help="files, folders, globs or URLs; or one JOB.toml")
    run.add_argument("-o", "--output", metavar="RUN", help="the run folder")
    run.add_argument("--from", dest="donor", metavar="OTHER_RUN", help="reuse that run's unchanged stages")
    run.add_argument("--overwrite", action="store_true", help="allow finished results to be replaced")
    run.add_argument("--dry-run", action="store_true", help="say what would run, why and at what cost, and stop")
    _add_settings(run, OPTIONS)

    score = command("score", "extract and score new pairs, keeping the rows' order")
    score.add_argument("run", metavar="RUN", help=_MODEL)
    score.add_argument("pairs", metavar="PAIRS", help="JSON Lines, CSV, TSV, Parquet, Arrow or xlsx")
    score.add_argument("-o", "--output", required=True, metavar="OUT.parquet")
    score.add_argument("--overwrite", action="store_true", help="allow OUT.parquet to be replaced")
    score.add_argument("--pair-columns", default="x,y", metavar="LEFT,RIGHT", help="default: x,y")
    _add_vectors(score)
    _add_settings(score, {name for name, option in OPTIONS.items() if option.group == "compute"})

    query = command("query", "what follows an event, or a story so far")
    query.add_argument("run", metavar="RUN", help=_MODEL)
    query.add_argument("events", nargs="+", metavar="EVENT", help='in ordinary words, such as "he fell ill"')
    query.add_argument("--preceding", action="store_true", help="what leads to it instead")
    query.add_argument("--top", type=int, default=10, metavar="N", help="how many answers (default: 10)")
    query.add_argument("--min-documents", type=int, metavar="N", help="the least support (default: 2 for rules)")
    _add_question(query, examples=1)
    _add_vectors(query)

    script = command("script", "the usual course of things around an event")
    script.add_argument("run", metavar="RUN", help=_MODEL)
    script.add_argument("event", metavar="EVENT", help='in ordinary words, such as "he was arrested"')
    _add_question(script, examples=2)
    _add_vectors(script)

    compare = command("compare", "which events and rules are typical of each value of a key")
    compare.add_argument("run", metavar="RUN", help="a run folder, or the output of apply")
    compare.add_argument("--by", required=True, metavar="KEY", help="a metadata field, folder, year or pronoun")
    compare.add_argument(
        "--top", type=int, metavar="N", help="events and rules for each value (default: 10; all in a file or JSON)"
    )
    _add_file(compare)
    _add_question(compare, examples=0)

    timeline = command("timeline", "an actor's events in order, across documents")
    timeline.add_argument("run", metavar="RUN", help="a run folder, or the output of apply")
    _add_file(timeline)
    _add_question(timeline, examples=None, needs_actor=True)

    apply = command("apply", "read new documents with a saved model; the same command again resumes")
    apply.add_argument("run", metavar="RUN", help=_MODEL)
    apply.add_argument("inputs", nargs="+", metavar="INPUT", help="files, folders, globs or URLs")
    apply.add_argument("-o", "--output", required=True, metavar="OUT", help="a new folder")
    apply.add_argument("--overwrite", action="store_true", help="allow finished results to be replaced")
    _add_vectors(apply)
    _add_settings(apply, APPLY_SETTINGS)

    status = command("status", "stages, progress, counts, and why things were dropped")
    status.add_argument("run", metavar="RUN")
    status.add_argument("--json", action="store_true", help="print JSON")

    export = command("export", "write the model without corpus text, or the rules as a table or a graph")
    export.add_argument("run", metavar="RUN", help=_MODEL)
    export.add_argument(
        "-o", "--output", required=True, metavar="OUT", help="a new folder, or a .csv, .xlsx, .gexf or .graphml file"
    )
    export.add_argument("--attested", action="store_true", help="a smaller folder, with the attested rules only")
    export.add_argument("--overwrite", action="store_true", help="allow a file to be replaced")

    things = command("fetch", "download a corpus or the parser's model").add_subparsers(dest="thing", required=True)
    tales = things.add_parser("fairy-tales", help="Lang's Fairy Books, one story a record")
    tales.add_argument("-o", "--output", required=True, metavar="DIR")
    tales.add_argument(
        "--mirror", metavar="URL", help="a mirror of Project Gutenberg (default: https://gutenberg.pglaf.org)"
    )
    model = things.add_parser("model", help="the parser's model, for offline nodes")
    _add_settings(model, {"parser", "coreference", "parser_model"})
    return parser


def chosen_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name in OPTIONS and value is not None}


def number_or_word(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="write the table as .csv, .xlsx or .parquet")
    parser.add_argument("--overwrite", action="store_true", help="allow FILE to be replaced")


def _add_question(parser: argparse.ArgumentParser, examples: int | None, needs_actor: bool = False) -> None:
    narrow = "only where a metadata field, folder, year or pronoun has this value; a range is written 1850..1899"
    parser.add_argument("--where", action="append", default=[], metavar="KEY=VALUE", help=narrow)
    parser.add_argument("--actor", required=needs_actor, metavar="NAME", help="only this actor, under any form of NAME")
    if examples is not None:
        shown = f"passages for each answer, with their documents (default: {examples})"
        parser.add_argument("--examples", type=int, default=examples, metavar="N", help=shown)
    parser.add_argument("--json", action="store_true", help="print JSON")


def _add_vectors(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--vectors", metavar="PATH", help="the model's word vectors, if this machine has not seen them")


def _add_settings(parser: argparse.ArgumentParser, names: Collection[str]) -> None:
    groups: dict[str, Any] = {}
    for name, option in OPTIONS.items():
        if name not in names:
            continue
        default = getattr(Settings, name)
        shown = ",".join(default) if isinstance(default, tuple) else default
        paper = f"; paper: {PRESETS['paper'][name]}" if name in PRESETS["paper"] else ""
        details: dict[str, Any] = {"help": option.help + (f" (default: {shown}{paper})" if default is not None else "")}
        if isinstance(option.kind, tuple):
            details["choices"] = option.kind
        elif option.kind is bool:
            details["action"] = argparse.BooleanOptionalAction
        elif option.kind in (int, float):
            details |= {"type": number_or_word if option.word else option.kind, "metavar": "N"}
        if option.group not in groups:
            groups[option.group] = parser.add_argument_group(option.group)
        groups[option.group].add_argument("--" + name.replace("_", "-"), **details)
