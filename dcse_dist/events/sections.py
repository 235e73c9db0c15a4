"""The tables of a long document's sections, made to read as those of one document."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import pyarrow as pa

from dcse_dist.events.actors import Actor, combine
from dcse_dist.parsing.columns import with_column
from dcse_dist.runtime.store.schemas import ACTORS


class SectionJoiner:
    """It takes all sections' actors at once, and then their tables in order."""

    def __init__(self, actors: Sequence[pa.Table]) -> None:
        rows = defaultdict(list)
        for row in pa.concat_tables(actors).to_pylist():
            rows[row["chain"]].append(row)
        self._actors = {chain: _one_actor(own) for chain, own in rows.items()}
        self._steps = Counter[int]()  # each actor's events so far

    def join(self, events: pa.Table, actors: pa.Table, pairs: pa.Table) -> dict[str, pa.Table]:
        """Steps go on from the sections before. An actor has one name, and one row, where it first acts."""
        steps = events["step"].to_numpy() + [self._steps[chain] for chain in events["chain"].to_pylist()]
        new = [self._actors[chain] for chain in actors["chain"].to_pylist() if chain not in self._steps]
        self._steps.update(events["chain"].to_pylist())
        names = [self._actors[chain]["name"] for chain in pairs["chain"].to_pylist()]
        return {
            "events": with_column(events, "step", steps),
            "actors": pa.Table.from_pylist(new, ACTORS),
            "pairs": with_column(pairs, "protagonist", names),
        }


def _one_actor(rows: list[dict]) -> dict:
    if len(rows) == 1:
        return rows[0]
    actor = combine([Actor(row["name"], row["pronoun"]) for row in rows])
    return rows[0] | actor._asdict() | {"n_events": sum(row["n_events"] for row in rows)}
