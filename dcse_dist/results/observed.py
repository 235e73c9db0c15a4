"""What came next in this corpus, or before: counts, intervals and passages, with no claim beyond them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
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
from dcse_dist.results.labelled import HEAD, cut_down, labelled_events, phrase_of
from dcse_dist.results.near import Tally, tally
from dcse_dist.results.selection import Selection
from dcse_dist.runtime.executor.executor import IN_PROCESS, Executor
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.tables import partitions

if TYPE_CHECKING:
    from dcse_dist.results.saved import SavedModel

_MODEL_WEIGHT = 0.5  # of each model's log odds, beside the logarithm of a count
_MOST_RANKED = 300
_Z = 1.96
_QUOTED = ["doc_id", "group_id", "sentence", "text", "status", "indexes"]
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
        cases, near, labels = tally(folder, partitions(folder, "events"), asked, selection, executor)
        return cls(folder, asked, Tally(cases.sort_by("asked"), near.sort_by("asked"), labels))

    def occurrence(self, number: int) -> Occurrence:
        cases = _own(self.counted.cases, number)
        facts = cases.filter(cases["is_fact"])
        actors, documents = (len(facts[name].unique()) for name in ("actor", "document"))
        return Occurrence(len(facts), actors, documents, len(cases) - len(facts))

    def counts(self, number: int, preceding: bool, events: Sequence[str] | None = None) -> dict[str, Row]:
        """For each event that came next, or before: in how many cases, groups and documents, and the share of cases.

        `n_foreseen` is the cases in which the text has it nearby, but not as a fact. Cases of one group tend to go
        alike, so the interval is Wilson's for as many independent cases as would vary so much (Kish's design effect).
        """
        rows = _own(self._counts[preceding], number).drop_columns("asked")
        rows = rows if events is None else rows.filter(pc.is_in(rows["event"], pa.array(events, pa.string())))
        return {row["event"]: row for row in rows.to_pylist()}

    @cached_property
    def _counts(self) -> list[pa.Table]:
        return [_counts(self.counted, preceding) for preceding in (False, True)]

    def telling(
        self, numbers: Sequence[int], preceding: bool, models: Callable[[], Sequence["SavedModel"]]
    ) -> list[Iterator[Row]]:
        """For each, the rows of `counts` with their `phrase` and `meaning`, the most telling first, and none twice.

        In a small corpus most counts are 1 or 2, so the `models` help to rank them. So does an event's being foreseen.
        """
        counts, labels = self._counts[preceding], self.counted.labels
        owners, others = counts["asked"].to_numpy(), pc.index_in(counts["event"], labels["event"].combine_chunks())
        asked, heads = self.asked.to_pylist(), labels.select(["event", *HEAD, "labels"])
        named, others = np.unique(others, return_inverse=True)
        meanings, chosen = list(map(meaning_of, heads.take(named).to_pylist())), []
        for number in numbers:
            own, places = [meaning_of(asked[number])], range(*np.searchsorted(owners, [number, number + 1]))
            news = (place for place in places if is_news(meanings[others[place]], own))
            chosen.append(np.fromiter(islice(news, _MOST_RANKED), int))
        found = np.concatenate([np.zeros(0, int), *chosen])
        weights = counts["support" if any(row["verb"] for row in asked) else "count"].to_numpy()
        merits = np.log(weights * (1 + counts["foreseeing"].to_numpy()))
        ranked, numbered = np.unique(others[found], return_inverse=True)
        trees = {
            other: cut_down(tree, tree["event"])
            for other, tree in zip(ranked.tolist(), labels.take(named[ranked]).to_pylist(), strict=True)
        }
        cut, pairs = pa.Table.from_pylist([*trees.values()], labels.schema), np.stack([owners[found], numbered])
        for model in models() if len(found) else ():
            merits[found] += _MODEL_WEIGHT * model.odds_at(self.asked, cut, pairs, preceding)
        columns = {name: counts[name] for name in counts.column_names if name != "asked"}

        def row(place: int) -> Row:
            tree, cells = trees[others[place]], {name: column[place].as_py() for name, column in columns.items()}
            return cells | {"meaning": meanings[others[place]], "phrase": phrase_of(tree, tree["event"])}

        return [distinct(map(row, own[np.argsort(-merits[own], kind="stable")])) for own in chosen]

    def examples(self, wanted: Sequence[tuple[int, bool, str]], count: int) -> list[list[Example]]:
        """For each asked event's number, `preceding` and other event. The closest in the text come first."""
        near, keys = self.counted.near, ["asked", "after", "event"]
        listed = [dict(zip(keys, (number, not preceding, event), strict=True)) for number, preceding, event in wanted]
        sought = pa.Table.from_pylist(listed, near.select(keys).schema).append_column("key", [np.arange(len(wanted))])
        met = near.append_column("place", [np.arange(len(near))]).join(
            sought, keys, join_type="inner", use_threads=False
        )
        met = met.filter(met["is_fact"]).sort_by([(name, "ascending") for name in ("key", "distance", "place")])
        ranks = np.arange(len(met)) - np.searchsorted(met["key"].to_numpy(), met["key"].to_numpy())
        chosen, rows = [list[Row]() for _ in wanted], defaultdict[str, set[int]](set)
        for place in (
            met.select(["key", "asked", "event", "file", "row", "other"]).filter(ranks < 3 * count).to_pylist()
        ):
            chosen[place["key"]].append(place)
            rows[place["file"]] |= {place["row"], place["other"]}
        events = {
            (name, row["row"]): row
            for name, some in rows.items()
            for row in labelled_events(self.folder, name, _QUOTED, np.array(sorted(some))).to_pylist()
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


def _counts(counted: Tally, preceding: bool) -> pa.Table:
    """The rows of `Observations.counts` by `asked`, and then the commonest first."""

    def summed(rows: pa.Table, keys: list[str], **sums: tuple[str, str]) -> pa.Table:
        return rows.group_by(keys, use_threads=False).aggregate(list(sums.values())).rename_columns([*keys, *sums])

    def joined(rows: pa.Table, others: pa.Table, keys: list[str]) -> pa.Table:
        return rows.join(others, keys, use_threads=False)

    keys, near = ["asked", "event"], counted.near
    cases = counted.cases.filter(pc.field("side") != int(not preceding))  # nothing follows a second side
    sizes = summed(cases.filter(cases["is_fact"]), ["asked", "group"], size=("is_fact", "count"))
    cells = near.filter(pc.field("is_fact") & (pc.field("after") != preceding))
    cells = summed(cells, [*keys, "group"], hits=("count", "sum"), documents=("document", "count"))
    cells = joined(cells, sizes, ["asked", "group"])
    for name, factor in (("squares", "hits"), ("products", "size")):
        cells = cells.append_column(name, pc.multiply(cells["hits"], cells[factor]))
    terms = {"count": "hits", "n_documents": "documents", "squares": "squares", "products": "products"}
    rows = summed(cells, keys, support=("hits", "count"), **{name: (term, "sum") for name, term in terms.items()})
    foreseen = {"n_foreseen": ("count", "sum"), "foreseeing": ("group", "count_distinct")}
    rows = joined(rows, summed(near.filter(~pc.field("is_fact")), keys, **foreseen), keys)
    count, squares, products, owners = (rows[name].to_numpy() for name in ("count", "squares", "products", "asked"))
    total, spread = (np.bincount(sizes["asked"], sizes["size"].to_numpy() ** power)[owners] for power in (1, 2))
    share = count / total
    variance = squares - 2 * share * products + share**2 * spread
    n = total / np.maximum(variance / np.maximum(count * (1 - share), 1e-9), 1)
    middle, width = share + _Z**2 / (2 * n), _Z * np.sqrt(share * (1 - share) / n + (_Z / (2 * n)) ** 2)
    low, high = ((middle + sign * width) / (1 + _Z**2 / n) for sign in (-1, 1))
    columns = {name: rows[name] for name in (*keys, "count", "support", "n_documents")}
    columns |= {name: rows[name].fill_null(0) for name in foreseen} | {"n_cases": total.astype(np.int64)}
    table = pa.table(columns | {"share": share, "share_low": low, "share_high": np.minimum(high, 1)})
    order = [("asked", "ascending"), *((name, "descending") for name in ("support", "foreseeing", "words"))]
    worded = table.append_column("words", pc.count_substring(table["event"], " "))
    return table.take(pc.sort_indices(worded, [*order, ("event", "ascending")])).combine_chunks()


def _own(rows: pa.Table, number: int) -> pa.Table:
    start, stop = np.searchsorted(rows["asked"].to_numpy(), [number, number + 1])
    return rows.slice(start, stop - start)


def is_news(meaning: Meaning, story: Iterable[Meaning]) -> bool:
    """Not an event of the story again, even by its verb alone: "X go home" is no answer to "X go bankrupt"."""
    if not meaning.verb:  # a log's activity may well follow itself
        return True
    says_little = meaning.says_little or meaning.verb in STATES or meaning.verb in REPORTING
    return not says_little and not any(one.repeats(meaning) or one.verb == meaning.verb != "" for one in story)


def distinct(answers: Iterable[Row], given: Iterable[Meaning] = ()) -> Iterator[Row]:
    """To a model, "X ride on" is as good as "X ride off"."""
    said = list(given)
    for answer in answers:
        if not any(answer["meaning"].repeats(earlier) for earlier in said):
            said.append(answer["meaning"])
            yield answer
