"""From the counted cells to rules/. Only the *candidates* ever meet in one task."""

import operator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dcse_dist.mining.discoveries import BY_CUES, Order, figures
from dcse_dist.mining.rules import EITHER_ORDER, HOLDS, LACKS, RESTATEMENT, REVERSES, STRONGEST_FIRST
from dcse_dist.mining.rules.containment import find
from dcse_dist.mining.rules.event_types import TYPES_FILE, Types
from dcse_dist.mining.rules.evidence import margins_of, pmi, with_columns
from dcse_dist.mining.rules.files import ATTESTED, BACKGROUND, WORK, RuleFiles, work_file
from dcse_dist.mining.rules.matching import Sought
from dcse_dist.mining.rules.proposals import either_way, keys_of_rules
from dcse_dist.mining.rules.subtrees import events_in, join_subtrees
from dcse_dist.mining.rules.verdicts import Judge
from dcse_dist.mining.scripts.repertoire import MOST_EVENTS, REPERTOIRE, choose_events
from dcse_dist.mining.votes import Totals, counts_of, events_of
from dcse_dist.runtime.executor.exchange import in_buckets
from dcse_dist.runtime.executor.steps import Steps, TaskFiles
from dcse_dist.runtime.executor.sums import join_tables
from dcse_dist.runtime.store.folder import arrays_bytes, grouped_parquet_bytes, parquet_bytes
from dcse_dist.runtime.store.schemas import RULES, SIDES, SUBTREES

_CANDIDATES, _ASKED, _MARGINS = f"{WORK}/candidates.parquet", f"{WORK}/asked.npz", f"{WORK}/margins.npz"
_FEWEST_SIDES = 6  # of pairs, for an event of scripts


def judge_rules(files: RuleFiles, extracted: float, dated: float, steps: Steps) -> dict[str, int]:
    """`extracted` is the share of the pairs with an extraction, and `dated` of those that a date orders."""
    buckets = files.buckets
    steps.total("listing candidates", partial(_candidates, files), buckets, join_tables, partial(_ask, files))
    look_up, judge = partial(_look_up, files), partial(_judge, files, extracted, dated)
    judged = steps.total("judging rules", look_up, buckets + 1, join_subtrees, judge)
    steps.total("adding extractions", partial(_margins, files), buckets, operator.add, _write_margins)
    rank = partial(_rank, files, Order(BY_CUES not in judged))
    return {**judged, **steps.each("ranking rules", rank, buckets)}


def _candidates(files: RuleFiles, bucket: int) -> tuple[pa.Table, ...]:
    return (files.folder.read_table(work_file("candidates", bucket)),)


def _ask(files: RuleFiles, candidates: tuple[pa.Table, ...]) -> TaskFiles:
    cells, background = candidates[0].sort_by("cell"), files.folder.read_table(BACKGROUND)
    commonest = _commonest(files.totals(), files.stored("is_type"))
    own = files.stored("keys")[np.concatenate([commonest, *events_of(cells["cell"].to_numpy())])]
    keys = np.unique(np.concatenate([own, *(background[f"{side}_key"].to_numpy() for side in SIDES)]))
    return TaskFiles({_CANDIDATES: grouped_parquet_bytes([cells]), _ASKED: arrays_bytes({"keys": keys})})


def _commonest(totals: Totals, flags: np.ndarray) -> np.ndarray:
    """Places in the catalogue, a few more than scripts have events."""
    sides = totals.margins.sum(axis=(0, 1)) * flags
    return np.argsort(-sides, kind="stable")[: min(np.sum(sides >= _FEWEST_SIDES), MOST_EVENTS * 9 // 8)]


def _look_up(files: RuleFiles, bucket: int) -> pa.Table:
    return files.look_up(files.folder.read_arrays(_ASKED)["keys"], bucket)


def _judge(files: RuleFiles, extracted: float, dated: float, subtrees: pa.Table) -> TaskFiles:
    catalogue, totals, cells = files.catalogue(), files.totals(), files.folder.read_table(_CANDIDATES)
    order = Order.of(counts_of(cells, *events_of(cells["cell"].to_numpy())), dated)
    judge = Judge(catalogue, files.stored("is_type"), totals, cells, subtrees, files.separator, files.is_log, order)
    judged = files.with_keys(judge.verdicts(files.folder.read_table(BACKGROUND)))
    attested, shown = judged.filter(pc.field("strength") > 0), judged.filter(pc.field("x_phrase").is_valid())
    keys = [key for side in SIDES for key in attested[f"{side}_key"].to_pylist()]
    types = Types.of(catalogue, totals.margins.sum(axis=(0, 1)), extracted, keys)
    labels = catalogue.is_bare | np.isin(
        catalogue.keys, np.append(types.keys[types.merits > 0], files.merges().targets())
    )
    rows = judge.rows[_commonest(totals, labels & (judge.rows >= 0))]
    repertoire, subtrees = choose_events(subtrees.take(rows)), subtrees.filter(pc.field("event").isin(events_in(shown)))
    written = {
        work_file("judged"): in_buckets(files.buckets, judged, either_way(keys_of_rules(judged))),
        f"subtrees/{files.buckets:05}.parquet": parquet_bytes(
            subtrees.filter(pc.field("n_extractions") == 0), SUBTREES
        ),
        TYPES_FILE: arrays_bytes(types._asdict()),
        REPERTOIRE: grouped_parquet_bytes([repertoire]),
        ATTESTED: arrays_bytes(Sought.of(shown, subtrees, files.separator)._asdict()),
    }
    counts = {"attested rules": len(attested), "their families": len(attested["family"].unique())}
    verdicts = judged["background"].to_pylist()
    names = {HOLDS: "that hold", LACKS: "that the corpus lacks", REVERSES: "that the corpus reverses"}
    counts |= {f"background rules {name}": verdicts.count(key) for key, name in names.items() if key in verdicts}
    return TaskFiles(written, counts | ({} if order.by_text else {BY_CUES: 1}))


def _margins(files: RuleFiles, bucket: int) -> np.ndarray:
    rules = files.folder.read_table(work_file("proposed", bucket), ["x_key", "y_key", "n_documents"])
    return margins_of(rules, files.stored("keys"))


def _write_margins(margins: np.ndarray) -> TaskFiles:
    return TaskFiles({_MARGINS: arrays_bytes({"margins": margins})})


def _rank(files: RuleFiles, order: Order, bucket: int) -> TaskFiles:
    """A row for each two events that DCSE extracted, and for each other rule that has something to say."""
    rules, keys = files.folder.read_table(work_file("proposed", bucket)), files.stored("keys")
    rules = with_columns(rules, {"pmi": pmi(rules, keys, files.folder.read_arrays(_MARGINS)["margins"])})
    judged = files.folder.read_group(work_file("judged"), bucket)
    extracted = pc.is_in(judged["rule_id"], rules["rule_id"])
    new = judged.filter(pc.and_not(judged["x_phrase"].is_valid(), extracted))
    new = new.select([name for name in rules.column_names if name in new.column_names])
    rules = pa.concat_tables([rules, new], promote_options="default")
    judged = judged.take(pc.index_in(rules["rule_id"], judged["rule_id"]))
    x, y = (find(keys, rules[f"{side}_key"].to_numpy()) for side in SIDES)
    columns = {name: judged[name] for name in judged.column_names if name not in rules.column_names}
    columns |= {name: rules[name].fill_null(0) for name in ("n_pairs", "n_documents", "n_wordings")}
    columns |= figures(counts_of(files.folder.read_table(work_file("cells", bucket)), x, y), files.totals(), order)
    # A subtree that is too large to look for has only its extractions.
    columns["support"] = np.maximum(columns["support"], columns["n_documents"])
    columns["wait"] = pa.array(columns["wait"], from_pandas=True)
    unjudged = {"q_value": 1.0, "order_q": 1.0, "strength": 0.0, "family": rules["rule_id"]}
    unjudged["kind"] = pc.if_else(rules["shares_word"], RESTATEMENT, EITHER_ORDER)
    columns |= {name: pc.coalesce(judged[name], value) for name, value in unjudged.items()}
    file = parquet_bytes(with_columns(rules, columns).sort_by(STRONGEST_FIRST), RULES)
    return TaskFiles({f"rules/{bucket:05}.parquet": file}, {"distinct event pairs": len(rules)})
