"""From ordinary words to an event, by the steps that made the corpus's events, and to its written forms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from dcse_dist.corpus.cleaning import clean_paragraph
from dcse_dist.corpus.document import Sentence
from dcse_dist.errors import InputError
from dcse_dist.events.columns import event_table, write_subtrees
from dcse_dist.events.english.idioms import CHANGED_BY_COMPLEMENT
from dcse_dist.events.english.stopwords import STOP_WORDS
from dcse_dist.events.syntax import CASE, Syntax
from dcse_dist.mining.rules.families import Meaning, meaning_of
from dcse_dist.results.labelled import HEAD, TREE, cut_down, phrase_of

if TYPE_CHECKING:
    from dcse_dist.results.saved import SavedModel

MOST_WORDS = 30
_MOST_KEPT = 3  # of the words beside the verb, in a part of the event that a rule may hold
_PLACEHOLDER = re.compile(r"\b[Xx]\b(?!-)")
_STAND_IN = "him"


@dataclass(frozen=True, eq=False)
class Asked:
    tree: pa.Table  # one row, with the columns of `labelled.TREE`

    @classmethod
    def of(cls, saved: "SavedModel", text: str, ready_made: bool = False) -> "Asked":
        """`ready_made`: the run had no protagonists."""
        from dcse_dist.events.single import single_event
        from dcse_dist.parsing.isolation import parse_short

        words = clean_paragraph(text).strip(" .?!\"'")
        if not 0 < len(words.split()) <= MOST_WORDS:
            raise InputError(f'give one event of 1 to {MOST_WORDS} words, such as "he fell ill"')
        for sentences in parse_short(list(_readings(words)), saved.parser):
            if len(sentences) == 1 and _is_clause(sentences[0]):
                stand_ins = [place for place, word in enumerate(sentences[0].words) if word == _STAND_IN]
                marked = stand_ins[-1] if stand_ins and _PLACEHOLDER.search(words, 1) else -1
                assert saved.reading is not None
                event = single_event(sentences, 0, replace(saved.reading.events, in_story=not ready_made), marked)
                return cls(event_table([event], [words]).select(TREE))
        raise InputError(f'no event was found in {text!r}. Give one short sentence, such as "he fell ill".')

    @cached_property
    def forms(self) -> list[list[str]]:
        """How a rule may write the event: whole, then with ever fewer of its content words.

        Negation always stays, and "X fall" is no form of "X fall ill".
        """
        words, parents, attached = (self.tree[name][0].as_py() for name in ("words", "parents", "attached"))
        content = (node for node, word in enumerate(words) if word and word.lower() not in STOP_WORDS)
        optional = [node for node in content if parents[node] >= 0 and not attached[node]]
        sizes = sorted({len(optional), *range(min(len(optional), _MOST_KEPT + 1))}, reverse=True)
        by_length: dict[int, dict[str, None]] = {}
        choices = [np.isin(range(len(words)), kept) for size in sizes for kept in combinations(optional, size)]
        trees = self.tree.append_column("indexes", [[list(range(len(words)))]]).take([0] * len(choices))
        sides = trees.rename_columns([f"x_{name}" for name in trees.column_names])
        for text in write_subtrees(sides, "x", np.concatenate(choices))[0].to_pylist():
            by_length.setdefault(len(text.split()), {})[text] = None
        whole, *parts = (list(by_length[length]) for length in sorted(by_length, reverse=True))
        needs_more = self.head["verb"] in CHANGED_BY_COMPLEMENT
        return [whole, *(level for level in parts if not needs_more or self.meaning(level[0]).is_detailed)]

    @property
    def written(self) -> str:
        return self.forms[0][0]

    @cached_property
    def head(self) -> dict[str, Any]:
        return dict(self.tree.select(HEAD).to_pylist()[0])

    @property
    def is_of_log(self) -> bool:
        return bool(self.head["slot"] == CASE)

    def meaning(self, form: str) -> Meaning:
        return meaning_of(self.cut_to(form))

    def cut_to(self, form: str) -> dict[str, Any]:
        return cut_down(self.tree.to_pylist()[0], form)

    def phrase_of(self, form: str) -> str:
        return phrase_of(self.cut_to(form), form)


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
