"""From extractions and pairs to subtrees/, and to each cell's counts. The evidence for a rule meets in one *bucket*."""

import operator
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from functools import partial, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.discoveries import worth_judging
from dcse_dist.mining.extractions import EVIDENCE, KEPT_SUBTREES
from dcse_dist.mining.merging import MERGES_FILE, Merges
from dcse_dist.mining.rules import support
from dcse_dist.mining.rules.background import Background
from dcse_dist.mining.rules.containment import find, text_keys
from dcse_dist.mining.rules.event_types import LABEL_COLUMNS, TYPES_FILE, Types, label_events
from dcse_dist.mining.rules.evidence import count_rules
from dcse_dist.mining.rules.files import BACKGROUND, CATALOGUE, GIVEN, SIEVE, TOTALS, RuleFiles, event_hashes, work_file
from dcse_dist.mining.rules.judging import judge_rules
from dcse_dist.mining.rules.proposals import Catalogue, Sieve, either_way, keys_of_rules, rule_keys
from dcse_dist.mining.rules.subtrees import flat_subtrees, join_subtrees, merge_subtrees
from dcse_dist.mining.shares import bucket_count, shares
from dcse_dist.mining.votes import Totals, cells_of, count_cells, events_of, no_hits
from dcse_dist.model.items.kind import Kind
from dcse_dist.runtime.executor.steps import Steps, TaskFiles
from dcse_dist.runtime.store.folder import Folder, arrays_bytes, grouped_parquet_bytes, parquet_bytes
from dcse_dist.runtime.store.schemas import EVENT_TYPES, LINK_COLUMNS, LOG_TABLES, MERGES, SIDES, SUBTREES

BUCKET_PAIRS = 250_000
_SLICE_PAIRS = 32_768
_SIEVE_BUCKETS = 4  # a part of the sieve is as large as all of it
ANY_PAIRS = pa.unify_schemas([LOG_TABLES["pairs"], LINK_COLUMNS])  # text has neither waits nor links
_NO_BACKGROUND = Background()


def mine(
    folder: Folder,
    files: Sequence[str],
    pairs: int,
    kind: Kind,
    steps: Steps,
    background: Background = _NO_BACKGROUND,
    merges: Mapping[str, str] | None = None,
) -> dict[str, int]:
    """`files` are those of pairs/, events/ and `extraction_files`, with that many `pairs`. Returns counts for users."""
    buckets, merges = bucket_count(pairs, BUCKET_PAIRS), merges or {}
    prefixes = {"evidence": EVIDENCE, "kept": KEPT_SUBTREES, "pairs": "pairs/", "events": "events/"}
    sources = {
        table: shares(sorted(name for name in files if name.startswith(prefix)), buckets)
        for table, prefix in prefixes.items()
    }
    job, searches = (
        _Tasks(folder, kind.separator, kind.is_text, buckets, sources, kind.is_log),
        len(sources["pairs"]),
    )
    sends = [job.exchange("evidence"), job.exchange("kept")]
    extractions = steps.each("sorting extractions", job.sort_extractions, len(sources["evidence"]), sends)
    extracted = extractions.get("extractions", 0) / pairs
    steps.each("gathering subtrees", job.gather_subtrees, buckets)
    labels = np.unique(text_keys(pa.chunked_array([[*merges, *merges.values()]], pa.string()), kind.separator))
    give = partial(job.write_given, background, merges)
    steps.total("reading the background", partial(job.look_up, labels), buckets if merges else 1, join_subtrees, give)
    steps.total("listing subtrees", job.own_catalogue, buckets + 1, Catalogue.merged, _write_catalogue)
    steps.total("proposals", partial(job.sieve, pairs), -(-buckets // _SIEVE_BUCKETS), operator.or_, job.write_sieve)
    steps.total("counting subtrees", job.count_subtrees, searches, Totals.added, partial(job.write_totals, extracted))
    dated = steps.each("searching the pairs", job.search_pairs, searches, [job.exchange("hits")]).get("dated", 0)
    steps.each("counting rules", job.count, buckets)
    counts = judge_rules(job, extracted, dated / pairs, steps)
    steps.each("labelling events", job.label, len(sources["events"]))
    return counts


def _write_catalogue(catalogue: Catalogue) -> TaskFiles:
    return TaskFiles({CATALOGUE: arrays_bytes(catalogue._asdict())})


class _Tasks(RuleFiles):
    """The tasks, in the order of their steps."""

    def sort_extractions(self, task: int) -> TaskFiles:
        evidence, kept = (
            pa.concat_tables(map(self.folder.read_table, self.sources[kind][task])) for kind in ("evidence", "kept")
        )
        evidence = self.with_keys(evidence)
        files = self.exchange("evidence").send(task, evidence, either_way(keys_of_rules(evidence)))
        files |= self.exchange("kept").send(task, kept, event_hashes(text_keys(kept["event"], self.separator)))
        return TaskFiles(files, {"extractions": len(evidence)})

    def gather_subtrees(self, bucket: int) -> TaskFiles:
        subtrees = merge_subtrees(self.exchange("kept").receive(bucket))
        rules = count_rules(self.exchange("evidence").receive(bucket))
        files = {f"subtrees/{bucket:05}.parquet": parquet_bytes(subtrees, SUBTREES)}
        return TaskFiles(files | {work_file("proposed", bucket): grouped_parquet_bytes([rules])})

    def write_given(self, background: Background, merges: Mapping[str, str], merged: pa.Table) -> TaskFiles:
        """`merged` has the subtrees of the labels to merge. The background loses its rules of those."""
        table = Merges.of(merges, merged, self.separator)
        own = flat_subtrees(sorted(set(merges.values()) - {"", *merged["event"].to_pylist()}))
        theirs = table.untouched(background.subtrees)
        theirs = theirs.set_column(1, "n_extractions", [np.zeros(len(theirs), np.int64)])
        rules = background.rules
        for side in SIDES:
            rules = rules.filter(pc.is_in(rules[f"{side}_event"], theirs["event"]))
        files = {GIVEN: parquet_bytes(join_subtrees(theirs, own), SUBTREES)}
        files[BACKGROUND] = grouped_parquet_bytes([self.with_keys(rules)])
        return TaskFiles(files | ({MERGES_FILE: parquet_bytes(table.table, MERGES)} if merges else {}))

    def own_catalogue(self, bucket: int) -> Catalogue:
        return Catalogue.of(self.subtrees(bucket), self.separator)

    def sieve(self, pairs: int, task: int) -> np.ndarray:
        buckets = range(self.buckets)[task * _SIEVE_BUCKETS :][:_SIEVE_BUCKETS]
        names = [BACKGROUND, *(work_file("proposed", bucket) for bucket in buckets)]
        rules = [self.folder.read_table(name, ["x_key", "y_key"]) for name in names]
        return Sieve.of(rules, pairs + len(rules[0]), self.catalogue()).bits

    def write_sieve(self, bits: np.ndarray) -> TaskFiles:
        return TaskFiles({SIEVE: arrays_bytes({"keys": self.catalogue().keys, "bits": bits})})

    def _pairs(self, task: int, columns: Sequence[str]) -> Iterator[pa.Table]:
        for name in self.sources["pairs"][task]:
            pairs = self.folder.read_table(name, columns, ANY_PAIRS)
            yield from (pairs.slice(start, _SLICE_PAIRS) for start in range(0, len(pairs) or 1, _SLICE_PAIRS))

    def count_subtrees(self, task: int) -> Totals:
        keys, merges = self.stored("keys"), self.merges()
        parts = (support.totals_of(pairs, keys, merges) for pairs in self._pairs(task, support.MARGIN_COLUMNS))
        return reduce(Totals.added, parts)

    def write_totals(self, extracted: float, totals: Totals) -> TaskFiles:
        """Every two *event types* are tested: bare events, those whose words DCSE mostly keeps, and the analyst's."""
        catalogue = self.catalogue()
        types = Types.of(catalogue, totals.margins.sum(axis=(0, 1)), extracted)
        is_type = catalogue.is_bare | np.isin(catalogue.keys, np.append(types.keys, self.merges().targets()))
        # In a log, each activity is tested with each other, alone and with each attribute.
        both = (catalogue.sizes <= 2, catalogue.is_bare) if self.is_log else (is_type, is_type)
        return TaskFiles({TOTALS: arrays_bytes(totals.arrays() | {"is_type": both[0], "is_partner": both[1]})})

    def search_pairs(self, task: int) -> TaskFiles:
        sought, types = self.folder.read_arrays(SIEVE), [self.stored(name) for name in ("is_type", "is_partner")]
        keys, merges, found, dated = sought["keys"], self.merges(), [no_hits()], 0
        for pairs in self._pairs(task, support.PAIR_COLUMNS):
            found += support.find_hits(pairs, keys, types, Sieve(sought["bits"]), merges, self.is_text)
            dated += len(pairs.select(["cue"]).filter(pc.field("cue") == "date"))
        hits = pa.concat_tables(found)
        x, y = events_of(hits["cell"].to_numpy())
        files = self.exchange("hits").send(task, hits, either_way(rule_keys(keys[x], keys[y])))
        return TaskFiles(files, {"dated": dated})

    def count(self, bucket: int) -> TaskFiles:
        totals, background = self.totals(), self.folder.read_table(BACKGROUND)
        cells = count_cells(self.exchange("hits").receive(bucket), totals)
        listed = cells_of(*(find(self.stored("keys"), background[f"{side}_key"].to_numpy()) for side in SIDES))
        candidates = cells.filter(worth_judging(cells, totals) | np.isin(cells["cell"], listed))
        tables = {"cells": cells, "candidates": candidates}
        return TaskFiles({work_file(name, bucket): grouped_parquet_bytes([table]) for name, table in tables.items()})

    def label(self, task: int) -> TaskFiles:
        types, merges, made = Types(**self.folder.read_arrays(TYPES_FILE)), self.merges(), TaskFiles({})
        for name in self.sources["events"][task]:
            labelled = label_events(merges.applied(self.folder.read_table(name, LABEL_COLUMNS)), types, self.separator)
            made.files[f"event_types/{posixpath.basename(name)}"] = parquet_bytes(labelled, EVENT_TYPES)
        return made
