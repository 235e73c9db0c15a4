"""Events and pairs as Arrow columns, and a subtree of one written as text."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.corpus.document import Sentence
from dcse_dist.events.finding import Event
from dcse_dist.events.pairing import Pair
from dcse_dist.runtime.store.schemas import EVENT, SIDES

_TREE_COLUMNS = ("indexes", "parents", "words", "labels", "attached")
LONGEST_TEXT, _NEAR = 500, 50  # words


class SentenceTexts:
    """The `text` of a document's events. Each pair repeats it, so of an endless sentence only a part is given."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        self._texts: dict[int, str] = {}

    def of(self, event: Event) -> str:
        if (text := self._texts.get(event.sentence)) is not None:
            return text
        sentence = self._sentences[event.sentence]
        if len(sentence.words) <= LONGEST_TEXT:
            return self._texts.setdefault(event.sentence, sentence.text)
        near = slice(max(event.root - _NEAR, 0), event.root + _NEAR)
        text = replace(sentence, words=sentence.words[near], spaces=sentence.spaces[near]).text
        return "… " * (near.start > 0) + text + " …" * (near.stop < len(sentence.words))


def event_table(events: Sequence[Event], texts: Sequence[str]) -> pa.Table:
    """The columns of `EVENT`, a row an event. `texts` are the events' sentences."""
    trees = [event.tree for event in events]
    columns = {
        name: texts if name == "text" else list(map(attrgetter(name), trees if name in _TREE_COLUMNS else events))
        for name in EVENT.names
    }
    return pa.table(columns, EVENT)


def side_by_side(events: pa.Table, x_rows: np.ndarray, y_rows: np.ndarray) -> pa.Table:
    """Each column twice, as x_NAME and y_NAME."""
    sides = (events.take(x_rows), events.take(y_rows))
    names = [f"{side}_{name}" for side in SIDES for name in events.column_names]
    return pa.table([column for side in sides for column in side.columns], names=names)


def event_columns(found: Sequence[tuple[Pair, Sequence[Sentence]]]) -> pa.Table:
    """The x_ and y_ columns of pairs, each given with its document."""
    placed = [(event, sentences[event.sentence].text) for pair, sentences in found for event in (pair.x, pair.y)]
    x_rows = 2 * np.arange(len(found))
    return side_by_side(event_table([event for event, _ in placed], [text for _, text in placed]), x_rows, x_rows + 1)


def nodes(pairs: pa.Table, side: str, name: str) -> pa.Array:
    """A tree column's values, an item a node."""
    return pc.list_flatten(pairs[f"{side}_{name}"]).combine_chunks()


def with_links(pairs: pa.Table, names: Sequence[str]) -> list[str]:
    """These columns of a side, and `links` too if the pairs are of sequences or graphs."""
    return [*names, "links"] if "x_links" in pairs.column_names and not pairs["x_links"].null_count else list(names)


def node_offsets(pairs: pa.Table, side: str) -> np.ndarray:
    sizes = pc.list_value_length(pairs[f"{side}_parents"]).to_numpy()
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def join_labels(labels: pa.Array, separator: str) -> pa.Array:
    """A label in brackets belongs to the one before it, and follows after a space: "CRP (high), Leucocytes"."""
    return pc.replace_substring(pc.binary_join(labels, separator), f"{separator}(", " (")


def split_labels(texts: pa.Array, separator: str) -> pa.Array:
    """The inverse of `join_labels`, where no label holds the separator or a bracket."""
    texts = pc.replace_substring(texts, f"{separator}(", " (")
    return pc.split_pattern(pc.replace_substring(texts, " (", f"{separator}("), separator)


def write_subtrees(pairs: pa.Table, side: str, chosen: np.ndarray, separator: str = " ") -> tuple[pa.Array, pa.Array]:
    """Each subtree's text, and its words' indexes in the sentence. `chosen` flags the kept content words.

    The sampler keeps or drops a word without a vector at random, so such words are settled here: the
    root, the words that connect the chosen ones to it, and the function words attached to any of those.
    """
    offsets = node_offsets(pairs, side)
    trees = np.repeat(np.arange(len(pairs)), np.diff(offsets))
    local = nodes(pairs, side, "parents").to_numpy()
    parents = np.where(local < 0, np.arange(len(local)), local + offsets[trees])
    kept = chosen | (local < 0)
    frontier = np.flatnonzero(kept)
    while len(frontier := parents[frontier][~kept[parents[frontier]]]):
        kept[frontier] = True
    waiting = np.flatnonzero(nodes(pairs, side, "attached").to_numpy(zero_copy_only=False) & ~kept)
    while (ready := kept[parents[waiting]]).any():
        kept[waiting[ready]] = True
        waiting = waiting[~ready]

    def lists(flags: np.ndarray, values: pa.Array) -> pa.Array:
        return pa.ListArray.from_arrays(np.concatenate([[0], np.cumsum(flags)])[offsets].astype(np.int32), values)

    labels = nodes(pairs, side, "labels")
    written = kept & (pc.binary_length(labels).to_numpy() > 0)
    indexes = nodes(pairs, side, "indexes").to_numpy()
    kept &= indexes >= 0  # a hollow root is no word
    indexes = indexes[kept]
    in_order = indexes[np.argsort(trees[kept] << 32 | indexes, kind="stable")]
    return join_labels(lists(written, labels.filter(written)), separator), lists(kept, pa.array(in_order))
