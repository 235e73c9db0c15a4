"""How many small cases of polarity, status, order and actors come out right, by kind.

    python -m tests.events.cases [CASES.jsonl...] [--each N] [--show]

Without a file it runs the cases of tests/events, and N made from each frame of `tests.events.frames`.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dcse_dist.corpus.document import Document, Sentence
from dcse_dist.events.actors import describe_actors
from dcse_dist.events.finding import Event, EventOptions, find_events
from dcse_dist.events.narration import Telling
from dcse_dist.events.pairing import timelines
from dcse_dist.parsing.child import finish
from dcse_dist.parsing.spacy_parser.parser import SpacyParser
from tests.events.frames import framed_cases

CASES = Path(__file__).parents[2] / "tests" / "events" / "cases.jsonl"
Case = dict[str, Any]


def read_cases(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def parse(texts: Sequence[str]) -> list[list[Sentence]]:
    return [finish(sentences, False) for sentences in SpacyParser().parse([Document("", "", text) for text in texts])]


def is_right(case: Case, sentences: list[Sentence]) -> bool:
    """Some event of the case's verb is all that is expected. One that did not happen may be left out instead."""
    expect = case["expect"]
    lines = timelines(find_events(sentences, Telling.of(sentences), EventOptions(), Counter()))
    actors = describe_actors(sentences, lines)
    events = [event for own in lines.values() for event in own]
    if any(event.verb in expect.get("no_event", ()) for event in events):
        return False

    def fits(event: Event) -> bool:
        own = lines[event.actor]
        earlier, later = ({other.verb for other in part} for part in (own[: event.step], own[event.step + 1 :]))
        return (
            all(getattr(event, key) == expect[key] for key in ("negated", "status", "quoted", "slot") if key in expect)
            and ("before" not in expect or expect["before"] in later)
            and ("after" not in expect or expect["after"] in earlier)
            and expect.get("actor", "") in actors[event.actor].name
        )

    found = [event for event in events if event.verb == case["verb"]]
    did_not_happen = expect.get("negated") or expect.get("status") == "possible"
    return any(map(fits, found)) if found else bool(did_not_happen) and "before" not in expect


def report(name: str, cases: Sequence[Case], show: bool) -> None:
    right = list(map(is_right, cases, parse([case["text"] for case in cases])))
    print(f"{name}: {sum(right)} of {len(cases)}")
    total = Counter(case["kind"] for case in cases)
    good = Counter(case["kind"] for case, is_good in zip(cases, right, strict=True) if is_good)
    for kind, count in total.items():
        print(f"  {kind:20}{good[kind]:4} of {count}")
    for case in (case for case, is_good in zip(cases, right, strict=True) if show and not is_good):
        print(f"  wrong: {case['text']}  {case['verb']}: {case['expect']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="*")
    parser.add_argument("--each", type=int, default=10, help="cases made from each frame")
    parser.add_argument("--show", action="store_true", help="print the cases that go wrong")
    arguments = parser.parse_args()
    for path in arguments.cases or [CASES]:
        report(path.name, read_cases(path), arguments.show)
    if not arguments.cases:
        report("frames", list(framed_cases(arguments.each)), arguments.show)


if __name__ == "__main__":
    main()
