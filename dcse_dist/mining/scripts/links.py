"""The links between events: those that an actor has near each other more often than chance, and in which order."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array
from scipy.special import gammaincinv

from dcse_dist.events.english.stopwords import CONTENTLESS, STATES, VIEWING
from dcse_dist.events.syntax import OBJECT
from dcse_dist.mining.discoveries import Order, discover, p_values
from dcse_dist.mining.rules import MIN_DOCUMENTS
from dcse_dist.mining.rules.families import Meaning, meanings
from dcse_dist.mining.votes import Totals, counts_of, events_of
from dcse_dist.runtime.store.folder import Folder, parquet_bytes
from dcse_dist.runtime.store.migrations import current_links
from dcse_dist.runtime.store.schemas import FORKS, LINKS, SCRIPT_EVENTS
from dcse_dist.runtime.store.tables import require_table
from dcse_dist.significance import MOST_Q

MOST_LINKS = 150_000
_DOUBT, _UNORDERED = 0.1, 0.6
EVENTS_FILE, LINKS_FILE, FORKS_FILE = (f"{table}/00000.parquet" for table in ("script_events", "links", "forks"))


@dataclass(frozen=True)
class Links:
    events: pa.Table  # as SCRIPT_EVENTS; an event's number is its row
    table: pa.Table  # as LINKS
    forks: pa.Table = field(default_factory=FORKS.empty_table)

    @classmethod
    def of(cls, events: pa.Table, cells: pa.Table, totals: Totals, order: Order) -> "Links":
        """`cells` are the candidates, and each event's own. A link is tested as a rule is."""
        cells, numbers = cells.sort_by("cell"), np.arange(len(events))
        events = events.set_column(
            events.column_names.index("support"), "support", [counts_of(cells, numbers, numbers)["support"]]
        )
        cells = cells.filter(np.not_equal(*events_of(cells["cell"].to_numpy())))
        bare = [not meaning.verb or not meaning.is_detailed for meaning in meanings(events).values()]
        plain = counts_of(cells, *events_of(cells["cell"].to_numpy()))
        counts, levels = order.oriented(cells), totals.either_levels(plain["x"], plain["y"])
        lift, least_lift, _ = totals.chance.lifts(counts["either_votes"], levels)
        eligible = (counts["either_happened"] >= MIN_DOCUMENTS) & (lift > 1)
        columns = {"first": plain["x"], "second": plain["y"], "support": counts["either_support"]}
        columns |= dict(zip(("forward", "backward"), order.votes(plain), strict=True))
        columns["lift"] = 2 ** (np.rint(8 * np.log2(lift)) / 8)  # to within 5%, so that it takes a byte in the file
        columns["n_happened"] = counts["either_happened"]
        columns["q_value"] = _rounded_up(discover(counts, eligible & (least_lift > 1), np.where(bare, 0, 1), totals))
        columns["order_q"] = _rounded_up(order.q_values(counts, np.ones(len(cells), bool), totals))
        surest = np.argsort(p_values(counts, totals), kind="stable")
        return cls(events, pa.table(columns, LINKS).take(np.sort(surest[eligible[surest]][:MOST_LINKS])))

    @classmethod
    def read(cls, folder: Folder) -> "Links":
        if not folder.exists(LINKS_FILE):
            require_table(folder, "links")
        events = folder.read_table(EVENTS_FILE, None, SCRIPT_EVENTS)
        forks = folder.read_table(FORKS_FILE) if folder.exists(FORKS_FILE) else FORKS.empty_table()
        return cls(events, current_links(folder.read_table(LINKS_FILE), len(events)), forks)

    def files(self) -> dict[str, bytes | pa.Buffer]:
        tables = {
            EVENTS_FILE: (self.events, SCRIPT_EVENTS),
            LINKS_FILE: (self.table, LINKS),
            FORKS_FILE: (self.forks, FORKS),
        }
        return {name: parquet_bytes(*table) for name, table in tables.items()}

    @cached_property
    def names(self) -> list[str]:
        return list(self.events["event"].to_pylist())

    @cached_property
    def phrases(self) -> list[str]:
        return list(pc.coalesce(self.events["phrase"], self.events["event"]).to_pylist())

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
        flags[[event, *(other for other in sharing if own.sense and own.repeats(self.meanings[other]))]] = True
        return flags

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, meaning in enumerate(self.meanings):
            for word in {meaning.sense, meaning.verb, *meaning.details}:
                found[word].append(number)
        return found

    @cached_property
    def attested(self) -> pa.Table:
        return self.table.filter(pc.field("q_value") <= MOST_Q)

    def between(self, one: int, other: int) -> dict[str, float]:
        """The figures of an attested link, for the order in which its events are given."""
        row = self.attested.slice(int(self._rows[one, other]) - 1, 1).to_pylist()[0]
        votes = (row["forward"], row["backward"]) if one < other else (row["backward"], row["forward"])
        return row | dict(zip(("n_in_order", "n_against"), votes, strict=True))

    @cached_property
    def _rows(self) -> csr_array:
        return self._matrix(*[np.arange(1, len(self.attested) + 1)] * 2)

    def matrix(self, column: str) -> csr_array:
        """Of the attested links."""
        return self._matrix(*[self.attested[column].to_numpy()] * 2)

    @cached_property
    def arrows(self) -> csr_array:
        """Whether the row's event surely comes before the column's."""
        forward, backward, q = (self.attested[name].to_numpy() for name in ("forward", "backward", "order_q"))
        return self._matrix((q <= MOST_Q) & (forward > backward), (q <= MOST_Q) & (forward < backward))

    @cached_property
    def leads(self) -> csr_array:
        """By how many standard deviations the votes put the row's event before the column's."""
        forward, backward = (self.attested[name].to_numpy() for name in ("forward", "backward"))
        leads = (forward - backward) / np.sqrt(forward + backward + 1)
        return self._matrix(leads, -leads)

    @cached_property
    def pull(self) -> csr_array:
        """The log of a lift that the true one very likely exceeds, weighted by how clearly one order leads."""
        lift, forward, backward = (self.attested[name].to_numpy() for name in ("lift", "forward", "backward"))
        counts, places = np.unique(
            pc.coalesce(self.attested["n_happened"], self.attested["support"]), return_inverse=True
        )
        strengths = np.log(lift * (gammaincinv(counts + 1, _DOUBT) / (counts + 1))[places])
        values = np.maximum(strengths, 0) * (_UNORDERED + abs(forward - backward) / (forward + backward + 4))
        return self._matrix(values, values)

    def _matrix(self, upper: np.ndarray, lower: np.ndarray) -> csr_array:
        first, second = (self.attested[name].to_numpy() for name in ("first", "second"))
        places = np.concatenate([first, second]), np.concatenate([second, first])
        return csr_array((np.concatenate([upper, lower]), places), shape=(len(self.events),) * 2)


def _rounded_up(q: np.ndarray) -> np.ndarray:
    """To one digit, so that it takes a byte in the file."""
    q = np.maximum(q, 1e-99)
    unit = 10.0 ** -np.floor(np.log10(q))
    return np.asarray(np.ceil(q * unit) / unit)
