"""The events that a run already has a tree for. A short question that is plainly one of them needs no parser."""

import re
from collections import Counter, defaultdict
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
_ONLY_UNDERGONE = frozenset(map(participle, TRANSITIVE))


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
            heads = [f"X be {word}", *(f"{verb} X" for verb in self.verbs[word] if participle(verb) == word)]
        else:
            heads = [f"X {verb}" for verb in self.verbs[word]]
        trees = self.trees([" ".join([head, *rest]) for head in heads])
        return trees if len(trees) == 1 and (be or rest or len(heads) == 1) else None  # "he lay" has two verbs

    def is_mostly_undergone(self, word: str) -> bool:
        """Whether a verb alone, such as "arrested", more often tells what is done to an actor than what one does."""
        verbs = [verb for verb in self.verbs[word] if participle(verb) == word]
        undergone, done = (sum(self._supports[verb, slot] for verb in verbs) for slot in (OBJECT, SUBJECT))
        return undergone > done or word in _ONLY_UNDERGONE

    @cached_property
    def verbs(self) -> defaultdict[str, set[str]]:
        """By each of their forms."""
        found = defaultdict[str, set[str]](set)
        for verb, form in {(event["verb"], event["form"]) for event in self._events if event["verb"]}:
            for word in filter(None, (verb, third_person(verb), participle(verb), form)):
                found[word].add(verb)
        return found

    @cached_property
    def _supports(self) -> Counter[tuple[str, str]]:
        supports = Counter[tuple[str, str]]()
        for event in self._events:
            supports[event["verb"], event["slot"]] += event["support"]
        return supports

    @cached_property
    def _events(self) -> list[dict]:
        files, columns = partitions(self._folder, "script_events"), ["verb", "slot", "form", "support"]
        return [row for name in files for row in self._folder.read_table(name, columns).to_pylist()]
