"""What came next in this corpus, or before: counts, intervals and passages, with no claim beyond them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.events.english.stopwords import STATES
from dcse_dist.events.english.verbs import REPORTING
from dcse_dist.mining.rules.families import Meaning, meaning_of
from dcse_dist.results.evidence.examples import Example, best
from dcse_dist.results.labelled import cut_down, labelled_events, phrase_of
from dcse_dist.results.near import Tally, tally
from dcse_dist.results.selection import Selection
from dcse_dist.runtime.executor.executor import IN_PROCESS, Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.schemas import EVENTS
from dcse_dist.runtime.store.tables import partitions, require_table

if TYPE_CHECKING:
    from dcse_dist.results.saved import SavedModel

_MODEL_WEIGHT = 0.5  # of each model's log odds, beside the logarithm of a count
_MOST_RANKED = 300
_Z = 1.96
Row = dict[str, Any]


class Occurrence(NamedTuple):
    """How often an event is told as happening."""

    n_cases: int
    n_actors: int  # as in actors/, so one for each document that has the actor
    n_documents: int
    n_unreal: int  # cases in which it is only possible, asked or ordered


@dataclass(frozen=True)
class Observations:
    """Of some asked events, which are known by their rows' numbers."""

    folder: Folder
    asked: pa.Table
    counted: Tally

    @classmethod
    def of(
        cls, folder: Folder, asked: pa.Table, selection: Selection, executor: Executor = IN_PROCESS
    ) -> "Observations":
        """`asked` has `event` and the columns of `labelled.TREE`, as subtrees/ does."""
        require_table(folder, "event_types")
        cases, near, labels = tally(folder, partitions(folder, "events"), asked, selection, executor)
        return cls(folder, asked, Tally(cases.sort_by("asked"), near.sort_by("asked"), labels))

    def occurrence(self, number: int) -> Occurrence:
        cases = _own(self.counted.cases, number)
        facts = cases.filter(cases["is_fact"])
        distinct = (len(facts[name].unique()) for name in ("actor", "document"))
        return Occurrence(len(facts), *distinct, len(cases) - len(facts))

    def counts(self, number: int, preceding: bool) -> dict[str, Row]:
        """For each event that came next, or before: in how many cases, groups and documents, and the share of cases.

        `n_foreseen` is the cases in which the text has it nearby, but not as a fact. Cases of one group tend to go
        alike, so the interval is Wilson's for as many independent cases as would vary so much (Kish's design effect).
        """
        near, cases = _own(self.counted.near, number), _own(self.counted.cases, number)
        cases = cases.filter(pc.field("side") != int(not preceding))  # nothing follows a second side
        foreseen = (
            near.filter(~pc.field("is_fact"))
            .group_by("event")
            .aggregate([("count", "sum"), ("group", "count_distinct")])
        )
        near = near.filter(pc.field("is_fact") & (pc.field("after") != preceding))
        groups, sizes = np.unique(cases.filter(cases["is_fact"])["group"].to_numpy(), return_counts=True)
        cells = near.group_by(["event", "group"], use_threads=False).aggregate(
            [("count", "sum"), ("document", "count")]
        )
        events, total = cells["event"].combine_chunks().dictionary_encode(), sizes.sum()
        hits, own = cells["count_sum"].to_numpy(), sizes[np.searchsorted(groups, cells["group"].to_numpy())]
        terms = (hits, hits**2, hits * own, None, cells["document_count"].to_numpy())
        count, squares, products, support, documents = (np.bincount(events.indices, term) for term in terms)
        share = count / max(total, 1)
        variance = squares - 2 * share * products + share**2 * (sizes**2).sum()
        n = total / np.maximum(variance / np.maximum(count * (1 - share), 1e-9), 1)
        middle, width = share + _Z**2 / (2 * n), _Z * np.sqrt(share * (1 - share) / n + (_Z / (2 * n)) ** 2)
        low, high = ((middle + sign * width) / (1 + _Z**2 / n) for sign in (-1, 1))
        places = pc.index_in(events.dictionary, foreseen["event"].combine_chunks())
        whole = {"count": count, "support": support, "n_documents": documents, "n_cases": np.full(len(count), total)}
        columns = {name: values.astype(np.int64) for name, values in whole.items()}
        columns |= {"event": events.dictionary, "share": share, "share_low": low, "share_high": np.minimum(high, 1)}
        columns["n_foreseen"] = foreseen["count_sum"].take(places).fill_null(0)
        columns["foreseeing"] = foreseen["group_count_distinct"].take(places).fill_null(0)
        return {row["event"]: row for row in pa.table(columns).to_pylist()}

    def telling(self, number: int, preceding: bool, models: Sequence["SavedModel"]) -> Iterator[Row]:
        """The rows of `counts` with their `phrase` and `meaning`, the most telling first, and none twice.

        In a small corpus most counts are 1 or 2, so the `models` help to rank them. So does an event's being foreseen.
        """
        asked, rows = self.asked.slice(number, 1), sorted(self.counts(number, preceding).values(), key=_by_support)
        own, names = meaning_of(asked.to_pylist()[0]), pa.array([row["event"] for row in rows], pa.string())
        trees = self.counted.labels.take(pc.index_in(names, self._names)).to_pylist()
        pairs = ((row | {"meaning": meaning_of(tree)}, tree) for row, tree in zip(rows, trees, strict=True))
        found = list(islice(((row, tree) for row, tree in pairs if is_news(row["meaning"], [own])), _MOST_RANKED))
        others = pa.Table.from_pylist([cut_down(tree, tree["event"]) for _, tree in found], self.counted.labels.schema)
        merits = np.log([row["support" if own.verb else "count"] * (1 + row["foreseeing"]) for row, _ in found])
        for model in models:
            merits += _MODEL_WEIGHT * model.odds(asked, others, preceding)[0]
        ranked = (found[place] for place in np.argsort(-merits, kind="stable"))
        return distinct(row | {"phrase": phrase_of(tree, tree["event"])} for row, tree in ranked)

    def examples(self, wanted: Sequence[tuple[int, bool, str]], count: int) -> list[list[Example]]:
        """For each asked event's number, `preceding` and other event. The closest in the text come first."""
        chosen, rows = [], defaultdict[str, set[int]](set)
        for number, preceding, event in wanted:
            is_wanted = (pc.field("event") == event) & pc.field("is_fact") & (pc.field("after") != preceding)
            chosen.append(
                _own(self.counted.near, number).filter(is_wanted).sort_by("distance")[: 3 * count].to_pylist()
            )
            for place in chosen[-1]:
                rows[place["file"]] |= {place["row"], place["other"]}
        events = {
            (name, row["row"]): row
            for name, some in rows.items()
            for row in labelled_events(self.folder, name, EVENTS.names, np.array(sorted(some))).to_pylist()
        }

        def example(place: Row, preceding: bool) -> Example:
            names = [self.asked["event"][place["asked"]].as_py(), place["event"]]
            both = [
                events[place["file"], place[key]] | {"label": name}
                for key, name in zip(("row", "other"), names, strict=True)
            ]
            step = -1 if preceding else 1
            return Example.of_events(both[::step], names[::step])

        return [
            best((example(place, key[1]) for place in some), count) for key, some in zip(wanted, chosen, strict=True)
        ]

    @cached_property
    def _names(self) -> pa.Array:
        return self.counted.labels["event"].combine_chunks()


def _own(rows: pa.Table, number: int) -> pa.Table:
    start, stop = np.searchsorted(rows["asked"].to_numpy(), [number, number + 1])
    return rows.slice(start, stop - start)


def _by_support(row: Row) -> tuple:
    return -row["support"], -row["foreseeing"], -len(row["event"].split()), row["event"]


def is_news(meaning: Meaning, story: Iterable[Meaning]) -> bool:
    """Not an event of the story again, even by its verb alone: "X go home" is no answer to "X go bankrupt"."""
    if not meaning.verb:  # a log's activity may well follow itself
        return True
    says_little = meaning.says_little or meaning.verb in STATES | REPORTING
    return not says_little and not any(one.repeats(meaning) or one.verb == meaning.verb != "" for one in story)


def distinct(answers: Iterable[Row], given: Iterable[Meaning] = ()) -> Iterator[Row]:
    """To a model, "X ride on" is as good as "X ride off"."""
    said = list(given)
    for answer in answers:
        if not any(answer["meaning"].repeats(earlier) for earlier in said):
            said.append(answer["meaning"])
            yield answer
