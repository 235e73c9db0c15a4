"""Test-time DCSE on new pairs, in this process or on Dask's workers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np
import pyarrow as pa
from distributed import Client
from threadpoolctl import threadpool_limits

from dcse_dist.events.columns import event_columns
from dcse_dist.model.features.vocabulary import Vocabulary
from dcse_dist.model.fitted import Model
from dcse_dist.model.items.kind import Kind, Reading, Sides, Trees
from dcse_dist.model.scorer import score_pairs
from dcse_dist.parsing.isolation import stop_parsers
from dcse_dist.parsing.models import ParserOptions
from dcse_dist.parsing.sizing import parser_workers
from dcse_dist.results.saved import SavedModel
from dcse_dist.runtime.executor.connection import dask_executor
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.progress import Progress
from dcse_dist.settings import Settings

OK = "ok"
SCORES = pa.schema(
    dict.fromkeys(("x_event", "y_event"), pa.string())
    | dict.fromkeys(("score", "whole_score", "percentile"), pa.float64())
)
# About half a minute of spaCy. For less, workers that each load a parser gain nothing.
MOST_CHARACTERS_IN_PROCESS = 1_000_000
_PARSE_PAIRS, _SCORE_PAIRS = 256, 2048
_BLOCKS_AT_ONCE = 64  # each holds a copy of its words' vectors


def score_rows(
    saved: SavedModel, rows: Sequence[Sides | str], compute: Settings, client: Client | None, progress: Progress
) -> pa.Table:
    """The columns of `SCORES`, and `status`. A row is its two sides, or the reason why it has none."""
    distinct = list(dict.fromkeys(row for row in rows if not isinstance(row, str)))
    progress.stage = "score"
    characters = sum(len(x) + len(y) for x, y in distinct) if saved.kind.is_text else 0
    parser = saved.reading.parser if saved.reading else ParserOptions()
    with _executor(characters, parser, compute, client, progress) as executor:
        trees, problems = make_trees(saved.kind, saved.reading, distinct, executor)
        scored = score_trees(saved, trees, executor)
    parsed = [pair for pair in distinct if pair not in problems]
    lack = "sentence has no content word" if saved.reading else "item has no label"
    for side, name in (("y", "second"), ("x", "first")):
        for place in np.flatnonzero(scored[f"{side}_words_in_all"].to_numpy() == 0) if parsed else ():
            problems[parsed[place]] = f"the {name} {lack} with a vector"
    places = {pair: place for place, pair in enumerate(parsed) if pair not in problems}
    taken = scored.select(SCORES.names).take(pa.array([places.get(row) for row in rows], pa.int64()))  # type: ignore[arg-type]
    status = [row if isinstance(row, str) else problems.get(row, OK) for row in rows]
    return taken.append_column("status", pa.array(status, pa.string()))


def put_beside(table: pa.Table, scores: pa.Table, log: Callable[[str], None]) -> pa.Table:
    """The input's columns, then ours. Names that differ only in letter case clash too, as they do in SQL."""
    for name in scores.column_names:
        free = name
        while free in map(str.lower, table.column_names):
            free = f"dcse_{free}"
        if free != name:
            log(f'The input has a column "{name}" and keeps it. The new one is "{free}".')
        table = table.append_column(free, scores[name])
    return table


@contextmanager
def _executor(
    characters: int, parser: ParserOptions, compute: Settings, client: Client | None, progress: Progress
) -> Iterator[Executor]:
    asked = client or compute.workers or compute.scheduler or compute.scheduler_file
    if not asked and characters <= MOST_CHARACTERS_IN_PROCESS:
        with threadpool_limits(1):  # as on the workers
            yield Executor(progress)
        return
    with dask_executor(compute, client, progress, default_workers=partial(parser_workers, parser)) as executor:
        yield executor
        executor.on_every_worker(stop_parsers)


def make_trees(kind: Kind, reading: Reading | None, pairs: Sequence[Sides], executor: Executor) -> Trees:
    blocks = [pairs[start : start + _PARSE_PAIRS] for start in range(0, len(pairs), _PARSE_PAIRS)]
    tables = [event_columns([])]
    problems: dict[Sides, str] = {}
    with executor.progress.step("parsing", len(blocks)) as advance:
        for first in range(0, len(blocks), _BLOCKS_AT_ONCE):
            for trees, failed in executor.map(None, partial(kind.trees, reading), blocks[first:][:_BLOCKS_AT_ONCE]):
                tables.append(trees)
                problems |= failed
                advance(1)
    return pa.concat_tables(tables, promote_options="default"), problems


def score_trees(saved: SavedModel, trees: pa.Table, executor: Executor) -> pa.Table:
    """Each task carries its words' vectors, so workers need neither the run folder nor the vectors' file."""
    if not len(trees):
        return SCORES.empty_table()
    vocabulary, rows = saved.vocabulary(trees), np.arange(len(trees))
    starts, parts = rows[::_SCORE_PAIRS], []
    with executor.progress.step("test-time DCSE", len(starts)) as advance:
        for first in range(0, len(starts), _BLOCKS_AT_ONCE):
            blocks = (trees.take(rows[start : start + _SCORE_PAIRS]) for start in starts[first:][:_BLOCKS_AT_ONCE])
            tasks = [(vocabulary.used_in(block), block) for block in blocks]
            for part in executor.map(None, partial(_score, saved.model), tasks):
                parts.append(part)
                advance(1)
    scored = pa.concat_tables(parts)
    return scored.append_column("percentile", [saved.model.percentiles(scored["score"].to_numpy())])


def _score(model: Model, task: tuple[Vocabulary, pa.Table]) -> pa.Table:
    return score_pairs(model, *task)
