"""The events that a run already has a tree for. A short question that is plainly one of them needs no parser."""

import re
from collections import Counter
from functools import cached_property

import pyarrow as pa

from dcse_dist.events.english.inflection import participle, third_person
from dcse_dist.events.english.verbs import TRANSITIVE
from dcse_dist.events.syntax import OBJECT, SUBJECT
from dcse_dist.results.labelled import TREE
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import SUBTREES
from dcse_dist.runtime.store.tables import partitions, rows_with

_SHORT = re.compile(r"(?:he|she|they|x) (?:(was|were|is|are) )?([a-z]+)((?: [a-z]+){0,4})\.?")
_UNWRITTEN = ("a", "an", "the", "his", "their")


class Known:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def trees(self, labels: list[str]) -> pa.Table:
        parts = (rows_with(self._folder, name, "event", labels, TREE) for name in partitions(self._folder, "subtrees"))
        return pa.concat_tables([SUBTREES.empty_table().select(TREE), *parts])

    def tree_of(self, text: str) -> pa.Table | None:
        """For a pronoun, a verb and a few words, if they can be read as just one of the run's events."""
        if not (parts := _SHORT.fullmatch(" ".join(text.lower().split()))):
            return None
        be, word, rest = parts[1], parts[2], [word for word in parts[3].split() if word not in _UNWRITTEN]
        if be:
            heads = [f"X be {word}", *(f"{verb} X" for verb in self._verbs_of(word) if participle(verb) == word)]
        else:
            heads = [f"X {verb}" for verb in self._verbs_of(word)]
        trees = self.trees([" ".join([head, *rest]) for head in heads])
        return trees if len(trees) == 1 and (be or rest or len(heads) == 1) else None  # "he lay" has two verbs

    def is_mostly_undergone(self, word: str) -> bool:
        """Whether a verb alone, such as "arrested", more often tells what is done to an actor than what one does."""
        verbs, slots = self._verbs_of(word), Counter[str]()
        for event in self._events:
            slots[event["slot"]] += event["support"] * (event["verb"] in verbs and word == participle(event["verb"]))
        return slots[OBJECT] > slots[SUBJECT] or word in map(participle, TRANSITIVE)

    def _verbs_of(self, word: str) -> set[str]:
        verbs = {event["verb"] for event in self._events if event["verb"][:2] == word[:2]}
        regular = {verb for verb in verbs if word in (verb, third_person(verb), participle(verb))}
        return regular | {event["verb"] for event in self._events if event["form"] == word}

    @cached_property
    def _events(self) -> list[dict]:
        files, columns = partitions(self._folder, "script_events"), ["verb", "slot", "form", "support"]
        return [row for name in files for row in self._folder.read_table(name, columns).to_pylist()]
