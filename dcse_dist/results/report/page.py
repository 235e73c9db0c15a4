"""Putting the page together. It holds no time and no path, so the same tables give the same page."""

import base64
import gzip
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from operator import call
from typing import Any

import jinja2

from dcse_dist.model.features.vectors import load_vectors
from dcse_dist.model.items import kind_of
from dcse_dist.results.answers import WITHOUT_EVENTS
from dcse_dist.results.evidence.examples import Example
from dcse_dist.results.evidence.passages import Passage, passages_of
from dcse_dist.results.files.provenance import provenance
from dcse_dist.results.reading import counted
from dcse_dist.results.report.actors import actors_shown
from dcse_dist.results.report.comparisons import MOST_KEYS, comparison_shown
from dcse_dist.results.report.diagnostics import diagnostics
from dcse_dist.results.report.events import answers_shown, events_shown, language_of, vectors_of_events
from dcse_dist.results.report.findings import Row, extractions_shown, rules_shown, scripts_shown
from dcse_dist.results.report.trust import trust, unit_of
from dcse_dist.runtime.executor.executor import IN_PROCESS, Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import RunRecord, load_record
from dcse_dist.runtime.store.schemas import SIDES
from dcse_dist.settings import IDENTITY

MOST_BYTES, MOST_IN_CONTEXT = 10_000_000, 20_000
MOST_EVENTS = 10_000_000  # that one task goes through. Beyond that, the page leaves most counting to the commands.
_COMPARED = 6_000_000  # events, over all keys but the first
_NOUNS = {"document": "document", "actor": "actor", "event": "event", "passage": "passage", "text": "text"}
_NOUNS_OF_A_LOG = {"document": "case", "actor": "case", "event": "row", "passage": "example", "text": "rows"}
_LIBRARIES = {"dagre": "3.1.5", "chartist": "2.4.0"}
_SCRIPTS = "elements address wording evidence search rules event scripts compare timeline overview method main"


def render_report(folder: Folder, counts: Mapping[str, Mapping[str, int]], executor: Executor = IN_PROCESS) -> bytes:
    """`counts` has each stage's. They are given, since run.json does not have the report stage's yet."""
    record, facts = load_record(folder), provenance(folder)
    settings, is_of_log = record.settings, record.is_log
    del facts["run"]  # a folder may be renamed
    nouns = _NOUNS_OF_A_LOG if is_of_log else _NOUNS
    unit, n_units, meaning = unit_of(settings, counts, nouns["document"])
    data = _findings(folder, record, counts["pair"].get("events", 0), executor)
    data |= {"nouns": nouns | {"unit": unit}, "n_units": n_units, "n_rules": counts["report"].get("attested rules", 0)}
    data["provenance"] = "; ".join(map(": ".join, facts.items()))
    passages = passages_of(folder, [[example] for example in _numbered_examples(data)], executor, MOST_IN_CONTEXT)

    loader = jinja2.PackageLoader(__package__)
    templates = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["counted"] = counted
    script, figures = _script(lambda name: loader.get_source(templates, name)[0]), diagnostics(folder, is_of_log)
    fixed = figures | {"script": script, "script_hash": _base64(hashlib.sha256(script.encode()).digest())}
    fixed |= {"data": data, "packed": _packed(data), "nouns": data["nouns"], "unit": meaning, "counts": counts}
    fixed |= {"provenance": facts, "settings": json.loads(facts["settings"]), "is_of_log": is_of_log}
    fixed |= {"trust": trust(figures["metrics"], counts, unit), "is_text": kind_of(settings["items"]).is_text}
    render = partial(templates.get_template("page.html").render, fixed)
    room = MOST_BYTES - len(render(passages="").encode())
    return render(passages=_fitted([passage for (passage,) in passages], room)).encode()


def _findings(folder: Folder, record: RunRecord, n_events: int, executor: Executor) -> Row:
    """Each part is a task. Rules' passages may lie in any file, so all workers look for those."""
    settings = record.settings
    is_text, stride = kind_of(settings["items"]).is_text, -(-n_events // MOST_EVENTS)
    has_actors = n_events > 0 and not settings["pair_columns"]
    jobs: dict[Any, Callable[[], Any]] = {}
    if stride == 1 and settings["items"] not in WITHOUT_EVENTS:
        has_vectors = is_text and settings["vectors"] != IDENTITY
        vectors = load_vectors(settings["vectors"], executor.progress.log) if has_vectors else None
        jobs["answers"] = partial(
            answers_shown, folder, n_events, vectors and vectors_of_events(folder, vectors, executor)
        )
    if stride == 1 and has_actors:
        jobs["actors"] = partial(actors_shown, folder, is_text)
    keys = range(min(MOST_KEYS, 1 + _COMPARED // n_events) if n_events else 0)
    jobs |= {number: partial(comparison_shown, folder, number, stride) for number in keys}
    jobs |= {"scripts": partial(scripts_shown, folder), "extractions": partial(extractions_shown, folder)}
    done = dict(zip(jobs, executor.map("the page", partial(_done, jobs), list(jobs)), strict=True))
    data = {name: done[name] for name in ("scripts", "extractions")}
    data["rules"] = rules_shown(folder, record.is_log, executor)
    data["comparisons"] = [done[number] for number in keys if done[number]]
    named = {claim[f"{side}_event"] for claim in _claims(data) for side in SIDES if "x_event" in claim}
    data |= {name: done.get(name, []) for name in ("answers", "actors")} | {"has_actors": has_actors}
    return data | executor.map(None, call, [partial(_vocabulary, folder, named, data["answers"])])[0]


def _done(jobs: Mapping[Any, Callable[[], Any]], name: Any) -> Any:
    return jobs[name]()


def _vocabulary(folder: Folder, named: set[str], answers: Sequence[Row]) -> Row:
    return {"events": (events := events_shown(folder, named, answers)), "language": language_of(folder, events)}


def _claims(data: Any) -> Iterator[Row]:
    """The rows, at any depth, that have `examples`. Where the keys are the corpus's words, that may be one too."""
    if isinstance(data, dict) and all(isinstance(one, Example) for one in data.get("examples", [None])):
        yield data
    elif isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from _claims(part)


def _numbered_examples(data: Row) -> list[Example]:
    """Each claim's first example, then each one's second, and so on. Claims get their numbers, as `passages`."""
    claims, numbers, examples = list(_claims(data)), dict[tuple, int](), list[Example]()
    for turn in zip_longest(*(claim.pop("examples") for claim in claims)):
        for claim, example in zip(claims, turn, strict=True):
            if example:
                key = example.doc_id, *sorted((spot.sentence, *spot.kept) for spot in example.spots), example.caveat
                if numbers.setdefault(key, len(examples)) == len(examples):
                    examples.append(example)
            claim.setdefault("passages", []).extend([numbers[key]] if example else [])
    return examples


def _fitted(passages: Sequence[Passage], room: int) -> str:
    """Packed by their numbers. To fit, the last lose their context; when none has any, the last are left out."""
    places = sorted(range(len(passages)), key=lambda place: passages[place].document)  # neighbours compress well
    widened, held = min(MOST_IN_CONTEXT, len(passages)), len(passages)
    bare: Row = {"context": []}
    while True:
        rows = {n: passages[n]._asdict() | (bare if n >= widened else {}) for n in places if n < held}
        if len(packed := _packed(rows)) <= room or not held:
            return packed
        widened, held = (max(widened - MOST_IN_CONTEXT // 3, 0), held) if widened else (0, held * 3 // 4)


def _packed(content: object) -> str:
    text = json.dumps(content, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return _base64(gzip.compress(text.encode(), 6, mtime=0))


def _script(source: Callable[[str], str]) -> str:
    libraries = (
        f"/* {name} {version}\n{source(f'vendor/{name}.LICENSE')}*/\n{source(f'vendor/{name}-{version}.min.js')}"
        for name, version in _LIBRARIES.items()
    )
    return "\n".join([*libraries, *(source(f"js/{name}.js") for name in _SCRIPTS.split())])


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
