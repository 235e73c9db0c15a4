"""From the counted rules to rules/. Only the *candidates*, those above chance, ever meet in one task."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.rules import STRONGEST_FIRST
from dcse_dist.mining.rules.containment import find
from dcse_dist.mining.rules.event_types import TYPES_FILE, Types
from dcse_dist.mining.rules.evidence import pmi, with_columns
from dcse_dist.mining.rules.families import meanings
from dcse_dist.mining.rules.files import ATTESTED, RuleFiles, work_file
from dcse_dist.mining.rules.matching import Sought
from dcse_dist.mining.rules.proposals import cells_of, cells_of_rules, either_way
from dcse_dist.mining.rules.verdicts import VERDICT_COLUMNS, examine, judge, shorter_rules, with_verdicts
from dcse_dist.runtime.executor.exchange import in_buckets
from dcse_dist.runtime.executor.steps import Steps, TaskFiles
from dcse_dist.runtime.executor.sums import join_tables, union
from dcse_dist.runtime.store.folder import arrays_bytes, grouped_parquet_bytes, parquet_bytes
from dcse_dist.runtime.store.schemas import RULES, SIDES
from dcse_dist.runtime.store.tables import rows_with

_KINDS = ("events", "cells")
_Asked = tuple[pa.Array, pa.Array]  # the candidates' events, and the cells of the rules with one word less


def judge_rules(files: RuleFiles, extracted: float, documents: int, steps: Steps) -> dict[str, int]:
    """`extracted` is the share of the pairs with an extraction, `documents` the sum of all rules' `n_documents`."""
    buckets = files.buckets
    steps.total("listing candidates", partial(_ask, files), buckets, _add_asked, _write_asked)
    steps.total("looking up candidates", partial(_look_up, files), buckets, join_tables, partial(_write, "found"))
    judged = steps.total(
        "judging rules", partial(_examine, files), buckets, join_tables, partial(_judge, files, extracted)
    )
    return {**judged, **steps.each("ranking rules", partial(_rank, files, documents), buckets)}


def _events(rules: pa.Table) -> pa.Array:
    return union(*(rules[f"{side}_event"].combine_chunks() for side in SIDES))


def _subtrees(files: RuleFiles, rules: pa.Table) -> pa.Table:
    return files.folder.read_table(work_file("found-events")).filter(pc.field("event").isin(_events(rules)))


def _write(name: str, tables: Sequence[pa.Table]) -> TaskFiles:
    named = zip(_KINDS, tables, strict=True)
    return TaskFiles({work_file(f"{name}-{kind}"): grouped_parquet_bytes([table]) for kind, table in named})


def _ask(files: RuleFiles, bucket: int) -> _Asked:
    rules = files.folder.read_table(work_file("candidates", bucket))
    return _events(rules), pa.array(np.unique(cells_of(*shorter_rules(rules, files.catalogue())[1:])))


def _add_asked(first: _Asked, second: _Asked) -> _Asked:
    return union(first[0], second[0]), union(first[1], second[1])


def _write_asked(asked: _Asked) -> TaskFiles:
    return _write("asked", [pa.table({"value": values}) for values in asked])


def _look_up(files: RuleFiles, bucket: int) -> tuple[pa.Table, ...]:
    events, wanted = (files.folder.read_table(work_file(f"asked-{kind}"))["value"].combine_chunks() for kind in _KINDS)
    cells = files.folder.read_table(work_file("cells", bucket), ["cell", "support"])
    cells = cells.filter(find(wanted.to_numpy(), cells["cell"].to_numpy()) >= 0)
    candidates = cells_of_rules(files.folder.read_table(work_file("candidates", bucket), ["x_key", "y_key"]))
    cells = cells.append_column("is_candidate", [np.isin(cells["cell"].to_numpy(), candidates)])
    return rows_with(files.folder, f"subtrees/{bucket:05}.parquet", "event", events), cells


def _examine(files: RuleFiles, bucket: int) -> tuple[pa.Table, ...]:
    rules, cells = (
        files.folder.read_table(name) for name in (work_file("candidates", bucket), work_file("found-cells"))
    )
    meant = meanings(_subtrees(files, rules))
    return (examine(rules, files.corpus(), files.catalogue(), cells.sort_by("cell"), meant),)


def _judge(files: RuleFiles, extracted: float, examined: tuple[pa.Table, ...]) -> TaskFiles:
    (rules,), catalogue, corpus = examined, files.catalogue(), files.corpus()
    judged = judge(rules, corpus, catalogue.sizes, meanings(_subtrees(files, rules)))
    attested = judged.filter(pc.field("strength") > 0)
    keys = np.concatenate([attested[f"{side}_key"].to_numpy() for side in SIDES])
    verdicts = judged.select(["rule_id", *VERDICT_COLUMNS])
    written = {
        work_file("judged"): in_buckets(files.buckets, verdicts, either_way(cells_of_rules(judged))),
        TYPES_FILE: arrays_bytes(Types.of(catalogue, corpus.margins, extracted, keys)._asdict()),
        ATTESTED: arrays_bytes(Sought.of(attested, _subtrees(files, attested), files.separator)._asdict()),
    }
    return TaskFiles(written, {"attested rules": len(attested), "their families": len(attested["family"].unique())})


def _rank(files: RuleFiles, documents: int, bucket: int) -> TaskFiles:
    rules = files.folder.read_table(work_file("counted", bucket))
    others = pa.concat_tables(files.exchange("other-margins").receive(bucket))
    rules = with_columns(rules, {"pmi": pmi(rules, others, documents)})
    ranked = with_verdicts(rules, files.folder.read_group(work_file("judged"), bucket), files.corpus())
    file = parquet_bytes(ranked.sort_by(STRONGEST_FIRST), RULES)
    return TaskFiles({f"rules/{bucket:05}.parquet": file}, {"distinct event pairs": len(rules)})
