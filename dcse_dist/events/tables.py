"""From the trees of some documents to the tables of their events, actors and pairs."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from dcse_dist.corpus.document import Sentence
from dcse_dist.events.actors import describe_actors
from dcse_dist.events.columns import SentenceTexts, event_table, side_by_side
from dcse_dist.events.finding import Event, find_events
from dcse_dist.events.narration import Telling
from dcse_dist.events.pairing import EventOptions, Pair, pair_up, ready_made_pair, timelines
from dcse_dist.parsing.columns import document_spans, read_sentences
from dcse_dist.runtime.store.ids import from_hex, mix, to_hex
from dcse_dist.runtime.store.schemas import ACTORS, EVENT, EVENTS, PAIRS

REVISION = 10  # raise it when the same trees give other tables
WITHOUT_A_PAIR = "documents without a pair"
_BATCH_SENTENCES = 2000  # as Python objects at a time


class _Rows:
    """What some documents hold, on its way to Arrow."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.texts: list[str] = []  # these three lists have an item an event
        self.owners: list[int] = []  # the document's row
        self.names: list[str | None] = []
        self.actors: list[tuple[int, int, str, str | None, int]] = []  # the document's row, then as in `ACTORS`
        self.x_rows: list[int] = []
        self.y_rows: list[int] = []
        self.pairs: list[Pair] = []

    def add_story(self, owner: int, sentences: Sequence[Sentence], options: EventOptions, counts: Counter[str]) -> None:
        telling = Telling.of(sentences)
        found = timelines(find_events(sentences, telling, options, counts))
        described = describe_actors(sentences, found, telling)
        texts = SentenceTexts(sentences)
        starts = {}
        for actor, events in found.items():
            name, pronoun = described[actor]
            starts[actor] = len(self.events)
            self.actors.append((owner, actor, name, pronoun, len(events)))
            self.events += events
            self.texts += map(texts.of, events)
            self.owners += [owner] * len(events)
            self.names += [name] * len(events)
        self._add_pairs(pair_up(found.values(), options, counts), starts, counts)

    def add_ready_made(
        self, owner: int, sentences: Sequence[Sentence], options: EventOptions, counts: Counter[str]
    ) -> None:
        pairs = [pair] if (pair := ready_made_pair(sentences, options)) else []
        self._add_pairs(pairs, {-1: len(self.events)}, counts)
        for event in (pair.x, pair.y) if pair else ():
            self.events.append(event)
            self.texts.append(SentenceTexts(sentences).of(event))
            self.owners.append(owner)
            self.names.append(sentences[event.sentence].words[event.mention] if event.mention >= 0 else None)

    def _add_pairs(self, pairs: list[Pair], starts: dict[int, int], counts: Counter[str]) -> None:
        counts[WITHOUT_A_PAIR] += not pairs
        self.pairs += pairs
        self.x_rows += [starts[pair.x.actor] + pair.x.step for pair in pairs]
        self.y_rows += [starts[pair.y.actor] + pair.y.step for pair in pairs]

    def tables(self, documents: pa.Table) -> dict[str, pa.Table]:
        events = self._event_table(documents)
        owners, *rest = list(zip(*self.actors, strict=True)) or [()] * len(ACTORS)
        actors = pa.table([documents["doc_id"].take(pa.array(owners, pa.int64())), *map(list, rest)], schema=ACTORS)
        return {"events": events, "actors": actors, "pairs": self._pair_table(events)}

    def _event_table(self, documents: pa.Table) -> pa.Table:
        own, owned = event_table(self.events, self.texts), documents.take(np.array(self.owners, np.int64))
        actors = np.array([event.actor for event in self.events], np.int32)
        columns = {
            "event_id": to_hex(
                mix(from_hex(owned["doc_id"]), own["sentence"].to_numpy(), own["root"].to_numpy(), actors)
            ),
            "doc_id": owned["doc_id"],
            "group_id": owned["group_id"],
            "chain": actors,
            "step": [event.step for event in self.events],
            "status": [event.status for event in self.events],
            "quoted": [event.quoted for event in self.events],
        }
        return pa.table(columns | {name: own[name] for name in EVENT.names}, EVENTS)

    def _pair_table(self, events: pa.Table) -> pa.Table:
        x_rows, y_rows = np.array(self.x_rows, np.int64), np.array(self.y_rows, np.int64)
        sides = side_by_side(events.select([*EVENT.names, "event_id", "status"]), x_rows, y_rows)
        shared = events.select(["doc_id", "group_id", "chain"]).take(x_rows)
        places = (sides[column].to_numpy() for column in ("x_sentence", "x_root", "y_sentence", "y_root"))
        columns = {name: table[name] for table in (shared, sides) for name in table.column_names} | {
            "pair_id": to_hex(mix(from_hex(shared["doc_id"]), *places)),
            "protagonist": pa.array(self.names, pa.string()).take(x_rows),
            "gap": [pair.gap for pair in self.pairs],
            "cue": [pair.cue for pair in self.pairs],
        }
        return pa.table(columns, PAIRS)


def event_tables(
    documents: pa.Table, parses: pa.Table, options: EventOptions, counts: Counter[str]
) -> dict[str, pa.Table]:
    """Each table by its name in `schemas.TABLES`. `documents` has `doc_id`, `group_id` and `is_pair`.

    In `parses`, a document's sentences are together and in order.
    """
    spans, ready_made, parts = document_spans(parses), documents["is_pair"].to_pylist(), []
    for batch in _batches([spans.get(doc_id, (0, 0)) for doc_id in documents["doc_id"].to_pylist()]):
        taken = np.array([row for _, start, end in batch for row in range(start, end)], np.int64)
        own = parses.take(taken)
        sentences, numbers, rows, done = read_sentences(own), own["sentence"].to_pylist(), _Rows(), 0
        for owner, start, end in batch:
            add = rows.add_ready_made if ready_made[owner] else rows.add_story
            known = len(rows.events)
            add(owner, sentences[done : done + end - start], options, counts)
            for event in rows.events[known:]:  # a section of a long document does not begin at 0
                event.sentence = numbers[done + event.sentence]
            done += end - start
        parts.append(rows.tables(documents.select(["doc_id", "group_id"])))
    return {name: pa.concat_tables(part[name] for part in parts) for name in parts[0]}


def _batches(spans: Sequence[tuple[int, int]]) -> Iterator[list[tuple[int, int, int]]]:
    """Whole documents, each as its row and the span of its sentences' rows. The last batch may be empty."""
    batch, held = [], 0
    for owner, (start, end) in enumerate(spans):
        batch.append((owner, start, end))
        held += end - start
        if held >= _BATCH_SENTENCES:
            yield batch
            batch, held = [], 0
    yield batch
