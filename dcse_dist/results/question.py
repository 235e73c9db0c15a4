"""From ordinary words to an event, by the steps that made the corpus's events, and to its written forms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa

from dcse_dist.corpus.cleaning import clean_paragraph
from dcse_dist.corpus.document import Sentence
from dcse_dist.errors import InputError
from dcse_dist.events.columns import event_columns, nodes, write_subtrees
from dcse_dist.events.english.idioms import CHANGED_BY_COMPLEMENT
from dcse_dist.events.pairing import Pair
from dcse_dist.events.single import single_event
from dcse_dist.events.syntax import Syntax
from dcse_dist.mining.rules.families import Meaning, meaning_of
from dcse_dist.parsing.isolation import parse_short
from dcse_dist.results.saved import SavedModel
from dcse_dist.runtime.store.schemas import EVENT

MOST_WORDS = 30
_MOST_KEPT = 3  # of the words beside the verb, in a part of the event that a rule may hold
_PLACEHOLDER = re.compile(r"\b[Xx]\b(?!-)")
_STAND_IN = "him"


@dataclass(frozen=True, eq=False)
class Asked:
    tree: pa.Table  # one row, with the columns of `schemas.EVENT`
    forms: list[list[str]]  # see `written_forms`; but "X fall" is no form of "X fall ill"

    @classmethod
    def of(cls, saved: SavedModel, text: str, ready_made: bool = False) -> "Asked":
        event = read_event(saved, text, ready_made)
        tree = event.select([f"x_{name}" for name in EVENT.names]).rename_columns(EVENT.names)
        asked = cls(tree, forms := written_forms(saved, event))
        if len(forms) > 1 and asked.head["verb"] in CHANGED_BY_COMPLEMENT:
            return cls(tree, [level for level in forms if level is forms[0] or asked.meaning(level[0]).is_detailed])
        return asked

    @property
    def written(self) -> str:
        return self.forms[0][0]

    @cached_property
    def head(self) -> dict[str, Any]:
        return dict(self.tree.select(["verb", "slot", "negated"]).to_pylist()[0])

    def meaning(self, form: str) -> Meaning:
        return meaning_of(self.head | {"event": form})

    def is_repeated_by(self, other: Meaning) -> bool:
        """By its own verb too, whatever else that has: "X go home" is no answer to "X go bankrupt"."""
        return other.verb == self._whole.verb or self._whole.repeats(other)

    @cached_property
    def _whole(self) -> Meaning:
        return self.meaning(self.written)


def read_event(saved: SavedModel, text: str, ready_made: bool) -> pa.Table:
    """A pair table whose one row has the event on both sides. `ready_made`: the run had no protagonists."""
    words = clean_paragraph(text).strip(" .?!\"'")
    if not 0 < len(words.split()) <= MOST_WORDS:
        raise InputError(f'give one event of 1 to {MOST_WORDS} words, such as "he fell ill"')
    for sentences in parse_short(list(_readings(words)), saved.parser):
        if len(sentences) == 1 and _is_clause(sentences[0]):
            stand_ins = [place for place, word in enumerate(sentences[0].words) if word == _STAND_IN]
            marked = stand_ins[-1] if stand_ins and _PLACEHOLDER.search(words, 1) else -1
            assert saved.reading is not None
            event = single_event(sentences, 0, replace(saved.reading.events, in_story=not ready_made), marked)
            return event_columns([(Pair(event, event), sentences)])
    raise InputError(f'no event was found in {text!r}. Give one short sentence, such as "he fell ill".')


def written_forms(saved: SavedModel, event: pa.Table) -> list[list[str]]:
    """How a rule may write the event: whole, then with ever fewer of its content words. Negation always stays."""
    known = set(saved.vocabulary(event).words.to_pylist())
    content = np.array([word in known for word in nodes(event, "x", "words").to_pylist()])
    attached = nodes(event, "x", "attached").to_numpy(zero_copy_only=False)
    optional = np.flatnonzero(content & ~attached & (nodes(event, "x", "parents").to_numpy() >= 0))
    sizes = sorted({len(optional), *range(min(len(optional), _MOST_KEPT + 1))}, reverse=True)
    choices = [np.isin(np.arange(len(content)), kept) for size in sizes for kept in combinations(optional, size)]
    texts, _ = write_subtrees(event.take([0] * len(choices)), "x", np.concatenate(choices))
    by_length: dict[int, list[str]] = {}
    for text in dict.fromkeys(texts.to_pylist()):
        by_length.setdefault(len(text.split()), []).append(text)
    return [by_length[length] for length in sorted(by_length, reverse=True)]


def _readings(words: str) -> Iterator[str]:
    """Sentences that the words may stand for, likeliest first. Parsers are poor at fragments and at "X"."""
    placeholder = _PLACEHOLDER.match(words)
    words = _PLACEHOLDER.sub(_STAND_IN, words[1:].strip() if placeholder else words)
    if not placeholder:
        yield f"{words[0].upper()}{words[1:]}."
    # Rules write "X not marry" and "X fall ill": a bare verb reads best after "do" or "will".
    if words.lower().startswith("not "):
        yield f"They did {words}."
    yield from (f"{subject} {words}." for subject in ("They", "He", "They will"))


def _is_clause(sentence: Sentence) -> bool:
    syntax = Syntax(sentence)
    has_verb = syntax.is_verb(syntax.root) or syntax.child(syntax.root, "cop") is not None
    subjects = [word for word in syntax.children[syntax.root] if syntax.deprels[word].startswith("nsubj")]
    return has_verb and len(subjects) == 1
