"""From extractions and pairs to subtrees/, and to each rule's counts. Evidence for a rule meets in one *bucket*."""

import posixpath
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from dcse_dist.mining.extractions import EVIDENCE, KEPT_SUBTREES
from dcse_dist.mining.rules import MIN_DOCUMENTS, support
from dcse_dist.mining.rules.chance import Chance
from dcse_dist.mining.rules.containment import text_keys
from dcse_dist.mining.rules.event_types import EVENT_COLUMNS, TYPES_FILE, Types, label_events
from dcse_dist.mining.rules.evidence import count_rules, margins_of, other_margins
from dcse_dist.mining.rules.files import CATALOGUE, CORPUS, WORK, RuleFiles, event_hashes, work_file
from dcse_dist.mining.rules.judging import judge_rules
from dcse_dist.mining.rules.proposals import Catalogue, Sieve, cells_of_rules, either_way
from dcse_dist.mining.rules.subtrees import merge_subtrees
from dcse_dist.mining.rules.support import Margins
from dcse_dist.mining.rules.verdicts import Corpus
from dcse_dist.mining.shares import bucket_count, shares
from dcse_dist.model.features.vocabulary import add_counts
from dcse_dist.model.items.kind import Kind
from dcse_dist.runtime.executor.steps import Steps, TaskFiles
from dcse_dist.runtime.store.folder import Folder, arrays_bytes, grouped_parquet_bytes, parquet_bytes
from dcse_dist.runtime.store.ids import from_hex
from dcse_dist.runtime.store.schemas import EVENT_TYPES, SIDES, SUBTREES

_SOUGHT = f"{WORK}/sought.npz"
BUCKET_PAIRS = 250_000
_SLICE_PAIRS = 32_768
_MOST_HITS = 4_000_000  # counted at a time
_SIEVE_BUCKETS = 4  # a part of the sieve is as large as all of it


def mine(folder: Folder, files: Sequence[str], pairs: int, kind: Kind, steps: Steps) -> dict[str, int]:
    """`files` are those of pairs/, events/ and `extraction_files`, with that many `pairs`. Returns counts for users."""
    buckets = bucket_count(pairs, BUCKET_PAIRS)
    prefixes = {"evidence": EVIDENCE, "kept": KEPT_SUBTREES, "pairs": "pairs/", "events": "events/"}
    sources = {
        table: shares(sorted(name for name in files if name.startswith(prefix)), buckets)
        for table, prefix in prefixes.items()
    }
    job, searches = _Tasks(folder, kind.separator, kind.is_text, buckets, sources), len(sources["pairs"])
    sends = [job.exchange("evidence"), job.exchange("kept")]
    extractions = steps.each("sorting extractions", job.sort_extractions, len(sources["evidence"]), sends)
    gathered = steps.each("gathering subtrees", job.gather_subtrees, buckets, [job.exchange("margins")])
    steps.total("listing subtrees", job.own_catalogue, buckets, Catalogue.merged, _write_catalogue)
    steps.total("proposals", partial(job.sieve, pairs), -(-buckets // _SIEVE_BUCKETS), _or, job.write_sieve)
    hits = steps.each("searching the pairs", job.search_pairs, searches, [job.exchange("hits")]).get("hits", 0)
    steps.total("adding totals", job.totals, searches, _Totals.added, job.write_corpus)
    rounds = max(-(-hits // (buckets * _MOST_HITS)), 1)
    steps.each("counting rules", partial(job.count, rounds), buckets, [job.exchange("other-margins")])
    counts = judge_rules(job, extractions.get("extractions", 0) / pairs, gathered.get("documents", 0), steps)
    steps.each("labelling events", job.label, len(sources["events"]))
    return counts


class _Totals(NamedTuple):
    margins: csr_array  # `Margins`, a row each
    groups: pa.Table  # each `group` with its `count` of pairs

    def added(self, other: "_Totals") -> "_Totals":
        return _Totals(self.margins + other.margins, add_counts([self.groups, other.groups]))


def _or(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray(first | second)


def _write_catalogue(catalogue: Catalogue) -> TaskFiles:
    return TaskFiles({CATALOGUE: arrays_bytes(catalogue._asdict())})


class _Tasks(RuleFiles):
    """The tasks, in the order of their steps."""

    def sort_extractions(self, task: int) -> TaskFiles:
        evidence, kept = (
            pa.concat_tables(map(self.folder.read_table, self.sources[kind][task])) for kind in ("evidence", "kept")
        )
        for side in SIDES:
            evidence = evidence.append_column(f"{side}_key", [text_keys(evidence[f"{side}_event"], self.separator)])
        files = self.exchange("evidence").send(task, evidence, either_way(cells_of_rules(evidence)))
        files |= self.exchange("kept").send(task, kept, event_hashes(text_keys(kept["event"], self.separator)))
        return TaskFiles(files, {"extractions": len(evidence)})

    def gather_subtrees(self, bucket: int) -> TaskFiles:
        subtrees = merge_subtrees(self.exchange("kept").receive(bucket))
        rules = count_rules(self.exchange("evidence").receive(bucket))
        margins = margins_of(rules)
        margins = margins.append_column("origin", [np.full(len(margins), bucket, np.uint16)])
        files = self.exchange("margins").send(bucket, margins, event_hashes(margins["key"].to_numpy())) | {
            f"subtrees/{bucket:05}.parquet": parquet_bytes(subtrees, SUBTREES),
            work_file("catalogue", bucket, "npz"): arrays_bytes(Catalogue.of(subtrees, self.separator)._asdict()),
            work_file("proposed", bucket): grouped_parquet_bytes([rules]),
        }
        return TaskFiles(files, {"documents": int(rules["n_documents"].to_numpy().sum())})

    def own_catalogue(self, bucket: int) -> Catalogue:
        return Catalogue(**self.folder.read_arrays(work_file("catalogue", bucket, "npz")))

    def sieve(self, pairs: int, task: int) -> np.ndarray:
        buckets = range(self.buckets)[task * _SIEVE_BUCKETS :][:_SIEVE_BUCKETS]
        rules = (self.folder.read_table(work_file("proposed", bucket), ["x_key", "y_key"]) for bucket in buckets)
        return Sieve.of(rules, pairs, self.catalogue()).bits

    def write_sieve(self, bits: np.ndarray) -> TaskFiles:
        return TaskFiles({_SOUGHT: arrays_bytes({"keys": self.catalogue().keys, "bits": bits})})

    def search_pairs(self, task: int) -> TaskFiles:
        sought = self.folder.read_arrays(_SOUGHT)
        margins, found, groups = Margins.zeros(len(sought["keys"])), list[pa.Table](), []
        for name in self.sources["pairs"][task]:
            pairs = self.folder.read_table(name, support.PAIR_COLUMNS)
            groups.append(from_hex(pairs["group_id"]))
            for start in range(0, len(pairs), _SLICE_PAIRS):
                some = pairs.slice(start, _SLICE_PAIRS)
                found += support.find_hits(some, sought["keys"], Sieve(sought["bits"]), self.separator, margins)
        hits, met = pa.concat_tables([support.HITS.empty_table(), *found]), np.flatnonzero(margins.events)
        ids, sizes = np.unique(np.concatenate(groups), return_counts=True)
        totals = {"met": met, "margins": np.stack(margins)[:, met], "groups": ids, "sizes": sizes}
        files = self.exchange("hits").send(task, hits, either_way(hits["cell"].to_numpy()))
        files[work_file("totals", task, "npz")] = arrays_bytes(totals | {"known": np.array(len(sought["keys"]))})
        return TaskFiles(files, {"hits": len(hits)})

    def totals(self, task: int) -> _Totals:
        stored = self.folder.read_arrays(work_file("totals", task, "npz"))
        margins, met = stored["margins"], stored["met"]
        rows = (margins.ravel(), np.tile(met, len(margins)), len(met) * np.arange(len(margins) + 1))
        groups = pa.table({"group": stored["groups"], "count": stored["sizes"]})
        return _Totals(csr_array(rows, shape=(len(margins), int(stored["known"]))), groups)

    def write_corpus(self, totals: _Totals) -> TaskFiles:
        chance = Chance.of(totals.groups["count"].to_numpy())
        corpus = Corpus(self.catalogue().keys, Margins(*totals.margins.toarray()), chance)
        return TaskFiles({CORPUS: arrays_bytes(corpus.arrays())})

    def count(self, rounds: int, bucket: int) -> TaskFiles:
        """A pair of large sets has very many hits, which are then counted in several rounds."""

        def in_round(number: int, hits: pa.Table) -> pa.Table:
            return hits.filter(hits["cell"].to_numpy() // np.uint64((2**64 - 1) // rounds) % rounds == number)

        cells = pa.concat_tables(
            support.count_cells([in_round(number, hits) for hits in self.exchange("hits").receive(bucket)])
            for number in range(rounds)
        )
        rules = support.add_support(self.folder.read_table(work_file("proposed", bucket)), cells, self.is_text)
        rules = rules.sort_by([("seen", "descending")])
        candidates = self.corpus().above_chance(rules.filter(pc.field("seen") >= MIN_DOCUMENTS))
        others = other_margins(pa.concat_tables(self.exchange("margins").receive(bucket)))
        files = {
            work_file("counted", bucket): grouped_parquet_bytes([rules]),
            work_file("candidates", bucket): grouped_parquet_bytes([candidates]),
            work_file("cells", bucket): grouped_parquet_bytes([cells.filter(pc.field("support") >= MIN_DOCUMENTS)]),
        }
        back = self.exchange("other-margins").send(bucket, others.drop_columns("origin"), others["origin"].to_numpy())
        return TaskFiles(files | back)

    def label(self, task: int) -> TaskFiles:
        types, made = Types(**self.folder.read_arrays(TYPES_FILE)), TaskFiles({})
        for name in self.sources["events"][task]:
            labelled = label_events(self.folder.read_table(name, EVENT_COLUMNS), types)
            made.files[f"event_types/{posixpath.basename(name)}"] = parquet_bytes(labelled, EVENT_TYPES)
        return made
