"""The links between events: those that an actor has near each other more often than chance, and in which order."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array
from scipy.special import gammaincinv

from dcse_dist.events.english.stopwords import CONTENTLESS, STATES, VIEWING
from dcse_dist.events.syntax import OBJECT
from dcse_dist.mining.rules.chance import Chance
from dcse_dist.mining.rules.families import Meaning, meanings
from dcse_dist.mining.scripts.repertoire import MOST_EVENTS
from dcse_dist.runtime.store.folder import Folder, parquet_bytes
from dcse_dist.runtime.store.schemas import LINKS, SCRIPT_EVENTS
from dcse_dist.runtime.store.tables import require_table

MOST_LINKS = 150_000
FEWEST_GROUPS = 2  # exports hold the links, and one from a single group would tell of that group's text
_PRIOR, _DOUBT, _UNORDERED = 1.0, 0.1, 0.6
EVENTS_FILE, LINKS_FILE = "script_events/00000.parquet", "links/00000.parquet"


def strengths(support: np.ndarray, lift: np.ndarray) -> np.ndarray:
    """The log of a lift that the true one very likely exceeds, under a gamma prior with mean 1."""
    counts, places = np.unique(support, return_inverse=True)
    return np.asarray(np.log(gammaincinv(counts + _PRIOR, _DOUBT)[places] / (support / lift + _PRIOR)))


@dataclass(frozen=True)
class Links:
    events: pa.Table  # as SCRIPT_EVENTS; an event's number is its row
    table: pa.Table  # as LINKS

    @classmethod
    def of(cls, repertoire: pa.Table, support: np.ndarray, links: pa.Table) -> "Links":
        """`support` is each event's, and `links` are from `above_chance`."""
        events = repertoire.drop_columns("support").append_column("support", [support[: len(repertoire)]])
        ordered = links.sort_by([("first", "ascending"), ("second", "ascending")])
        return cls(events.select(SCRIPT_EVENTS.names).cast(SCRIPT_EVENTS), ordered)

    @classmethod
    def read(cls, folder: Folder) -> "Links":
        if not folder.exists(LINKS_FILE):
            require_table(folder, "links")
        return cls(folder.read_table(EVENTS_FILE), folder.read_table(LINKS_FILE))

    def files(self) -> dict[str, bytes | pa.Buffer]:
        return {EVENTS_FILE: parquet_bytes(self.events, SCRIPT_EVENTS), LINKS_FILE: parquet_bytes(self.table, LINKS)}

    @cached_property
    def names(self) -> list[str]:
        return list(self.events["event"].to_pylist())

    @cached_property
    def meanings(self) -> list[Meaning]:
        return list(meanings(self.events).values())

    @cached_property
    def says_little(self) -> np.ndarray:
        """Flags the events that make no step of a script. "see X lying" is a view of another event."""

        def is_no_step(meaning: Meaning) -> bool:
            is_view = meaning.slot == OBJECT and meaning.verb in VIEWING and bool(meaning.details)
            return meaning.says_little or is_view or meaning.verb in STATES

        return np.array(list(map(is_no_step, self.meanings)), bool)

    def akin(self, event: int) -> np.ndarray:
        """Flags the events that would say the same again."""
        own, flags = self.meanings[event], np.zeros(len(self.events), bool)
        sharing = [other for word in (own.sense, own.verb, *own.details - CONTENTLESS) for other in self._by_word[word]]
        flags[[other for other in sharing if own.repeats(self.meanings[other])]] = True
        return flags

    def rivals(self, event: int) -> np.ndarray:
        own, flags = self.meanings[event], np.zeros(len(self.events), bool)
        for other in (other for sense in own.rivals for other in self._by_word.get(sense, ())):
            flags[other] = own.excludes(self.meanings[other])
        return flags

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, meaning in enumerate(self.meanings):
            for word in {meaning.sense, meaning.verb, *meaning.details}:
                found[word].append(number)
        return found

    @cached_property
    def strength(self) -> csr_array:
        values = strengths(self.table["support"].to_numpy(), self.table["lift"].to_numpy())
        return self._matrix(values, values)

    @cached_property
    def pull(self) -> csr_array:
        """The strength, weighted by how clearly one order leads. Events that only resemble each other have none."""
        support, lift, forward, backward = (
            self.table[name].to_numpy() for name in ("support", "lift", "forward", "backward")
        )
        values = np.maximum(strengths(support, lift), 0) * (
            _UNORDERED + abs(forward - backward) / (forward + backward + 4)
        )
        return self._matrix(values, values)

    @cached_property
    def support(self) -> csr_array:
        return self._matrix(self.table["support"], self.table["support"])

    @cached_property
    def lift(self) -> csr_array:
        return self._matrix(self.table["lift"], self.table["lift"])

    @cached_property
    def before(self) -> csr_array:
        """The groups in which the row's event mostly comes before the column's."""
        return self._matrix(self.table["forward"], self.table["backward"])

    def _matrix(self, upper: np.ndarray, lower: np.ndarray) -> csr_array:
        first, second = (self.table[name].to_numpy() for name in ("first", "second"))
        places = np.concatenate([first, second]), np.concatenate([second, first])
        return csr_array((np.concatenate([upper, lower]), places), shape=(len(self.events),) * 2)


def surest(*links: pa.Table) -> pa.Table:
    joined = pa.concat_tables(links)
    support, lift = joined["support"].to_numpy(), joined["lift"].to_numpy()
    surprise = support * (np.log(lift) - 1 + 1 / lift)  # the Poisson likelihood ratio
    return joined.take(np.lexsort((joined["second"], joined["first"], -surprise))[:MOST_LINKS])


def above_chance(cells: pa.Table, chance: Chance | None, pairs: np.ndarray) -> pa.Table:
    """The `surest` links among cells that have the whole corpus's counts."""
    if chance is None:
        return LINKS.empty_table()
    cells = cells.filter(pc.field("support") >= FEWEST_GROUPS)
    first, second = np.divmod(cells["cell"].to_numpy(), MOST_EVENTS)
    # `pairs` counts both sides, and a cell both orders.
    lift = chance.rate_behind(cells["support"].to_numpy()) / (chance.rate(pairs[first], pairs[second]) / 2)
    lift = 2 ** (np.rint(8 * np.log2(lift)) / 8)  # to within 5%, so that it takes a byte in the file
    columns = {name: cells[name] for name in ("support", "forward", "backward")}
    return surest(pa.table(columns | {"first": first, "second": second, "lift": lift}, LINKS).filter(lift > 1))
