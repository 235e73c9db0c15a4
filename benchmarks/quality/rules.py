"""Whether a run's rules hold in other documents, whether any is missing, and how many shuffled text gives.

    python -m benchmarks.quality.rules RUN [--against OTHER ...] [--shuffle]

RUN is a finished run. Its attested rules are counted again in each OTHER together, which need only their pairs. There
a rule is *above chance* if more documents have a pair that contains it than independence predicts, and *holds* at
Poisson p < 0.05. Events of every status count there.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.stats import poisson

from dcse_dist.events.english.stopwords import CONTENTLESS, LIGHT_VERBS
from dcse_dist.mining import extractions
from dcse_dist.mining.merging import Merges
from dcse_dist.mining.rules import HOLDS, REVERSES, SEQUENCE, WORDS, support
from dcse_dist.mining.rules.background import Background
from dcse_dist.mining.rules.containment import find, text_keys
from dcse_dist.mining.rules.evidence import with_columns
from dcse_dist.mining.rules.in_process import mined
from dcse_dist.mining.rules.proposals import Catalogue, Sieve
from dcse_dist.mining.rules.strongest import background_rules, strongest_rules
from dcse_dist.mining.rules.subtrees import events_in, read_subtrees
from dcse_dist.mining.votes import count_cells, counts_of
from dcse_dist.model.items.sentences import KIND
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.runtime.store.schemas import LOG_TABLES, SIDES
from dcse_dist.runtime.store.tables import partitions, read_table
from dcse_dist.settings import NO_BACKGROUND

# Two verbs with their slots, in how many groups, and in how many by chance if a group had each at most once.
_VERB_PAIRS = """
WITH cases AS (
    SELECT DISTINCT group_id, x_verb, x_slot, y_verb, y_slot FROM read_parquet($pairs)
), cells AS (
    SELECT x_verb, x_slot, y_verb, y_slot, count(*) AS n FROM cases GROUP BY ALL
)
SELECT x_verb, y_verb, n::DOUBLE,
    sum(n) OVER (PARTITION BY x_verb, x_slot) * sum(n) OVER (PARTITION BY y_verb, y_slot) / sum(n) OVER ()
FROM cells QUALIFY n >= 5 AND x_verb <> y_verb
"""


def count_again(rules: pa.Table, subtrees: pa.Table, others: Sequence[Folder]) -> pa.Table:
    """Adds `found`, the number of documents with a pair that contains the rule, and the number `by_chance`."""
    keys = {f"{side}_key": text_keys(rules[f"{side}_event"], WORDS) for side in SIDES}
    catalogue, merges = Catalogue.of(subtrees, WORDS), Merges.read(Folder.in_memory())
    sieve, no_types = Sieve.of([pa.table(keys)], 10 * len(rules), catalogue), np.zeros(len(catalogue.keys), bool)
    columns, hits, totals = [name for name in support.MARGIN_COLUMNS if "status" not in name], list[pa.Table](), None
    for other in others:
        for name in partitions(other, "pairs"):
            pairs = other.read_table(name, [*columns, "doc_id"]).drop_columns("group_id")
            pairs = pairs.rename_columns({"doc_id": "group_id"})
            for field in (field for field in LOG_TABLES["pairs"] if field.name not in pairs.column_names):
                pairs = pairs.append_column(field, pa.nulls(len(pairs), field.type))
            hits += support.find_hits(pairs, catalogue.keys, [no_types] * 2, sieve, merges, is_text=False)
            own = support.totals_of(pairs, catalogue.keys, merges)
            totals = totals.added(own) if totals else own
    assert totals is not None
    x, y = (find(catalogue.keys, own) for own in keys.values())
    found = counts_of(count_cells(hits, totals), x, y)["support"]
    return with_columns(rules, {"found": found, "by_chance": totals.chance.expected(totals.rates(x, y))})


def replication(rules: pa.Table) -> str:
    found, expected = rules["found"].to_numpy(), rules["by_chance"].to_numpy()
    hold = rules.filter(poisson.sf(found - 1, expected) < 0.05).to_pylist()
    words = [max(len(set(rule[f"{side}_event"].split()) - CONTENTLESS) for side in SIDES) for rule in hold]
    return (
        f"Of {len(rules):,} attested rules, {np.mean(found > expected):.0%} are above chance there, and {len(hold):,} "
        f"hold. {sum(count > 1 for count in words):,} of those have a word beside the verbs."
    )


def completeness(run: Folder, rules: pa.Table, subtrees: pa.Table) -> str:
    """Light verbs aside. A rule of the two verbs counts whatever its details, and in either order."""
    verbs = dict(zip(subtrees["event"].to_pylist(), subtrees["verb"].to_pylist(), strict=True))
    ours = {frozenset(verbs[rule[f"{side}_event"]] for side in SIDES) for rule in rules.to_pylist()}
    counted = duckdb.execute(_VERB_PAIRS, {"pairs": f"{run.location}/pairs/*.parquet"}).fetchall()
    p = poisson.sf(*np.array([(n - 1, expected) for *_, n, expected in counted]).T)
    plain = {row[:2] for row, value in zip(counted, p, strict=True) if value < 1e-6 and LIGHT_VERBS.isdisjoint(row[:2])}
    missing = sorted(" ".join(pair) for pair in plain if frozenset(pair) not in ours)
    return f"Of {len(plain)} verb pairs at p < 1e-6, {len(plain) - len(missing)} have a rule. Missing: {missing[:40]}"


def shuffled(run: Folder) -> Iterator[tuple[pa.Table, pa.Table]]:
    """Each second event, with what DCSE kept of it, goes to another pair of the corpus."""
    kept = read_table(run, "extractions", ["pair_id", "x_event", "y_event", "x_kept", "y_kept", "score"])
    pairs = read_table(run, "pairs", sorted({*extractions.PAIR_COLUMNS, *support.PAIR_COLUMNS} - {"wait"}))
    pairs = pairs.take(pc.index_in(kept["pair_id"], pairs["pair_id"])).combine_chunks()
    kept = with_columns(kept.drop_columns("pair_id"), {f"{side}_words_kept": np.ones(len(kept), int) for side in SIDES})
    order = np.random.default_rng(0).permutation(len(pairs))
    for rows in np.array_split(np.arange(len(pairs)), len(pairs) // 50_000 + 1):
        x, y = (
            pa.table({name: table[name].take(order[rows] if name[:2] == "y_" else rows) for name in table.column_names})
            for table in (pairs, kept.combine_chunks())
        )
        yield x, y


def discoveries(folder: Folder) -> str:
    def distinct(rules: Iterable[dict]) -> set[frozenset[str]]:
        return {frozenset((rule["x_event"], rule["y_event"])) for rule in rules}

    own, theirs = strongest_rules(folder).to_pylist(), background_rules(folder).to_pylist()
    holding = distinct(rule for rule in theirs if rule["background"] == HOLDS) - distinct(own)
    return (
        f"{len(own):,} attested rules, {sum(rule['kind'] == SEQUENCE for rule in own):,} of them sequences. Of the "
        f"background's, {len(holding):,} more hold and {sum(r['background'] == REVERSES for r in theirs)} are reversed."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Folder.at, metavar="RUN")
    parser.add_argument("--against", type=Folder.at, nargs="+", metavar="OTHER")
    parser.add_argument("--shuffle", action="store_true", help="also mine RUN with its second events shuffled")
    arguments = parser.parse_args()
    rules = strongest_rules(run := arguments.run)
    subtrees = read_subtrees(run, events_in(rules).to_pylist(), ())
    print(discoveries(run), completeness(run, rules, subtrees), sep="\n", flush=True)
    if arguments.against:
        print(replication(count_again(rules, subtrees, arguments.against)), flush=True)
    if arguments.shuffle:
        name = load_record(run).settings["background"]
        background = Background() if name == NO_BACKGROUND else Background.read(Folder.at(name))
        print("Shuffled:", discoveries(mined(shuffled(run), KIND, background=background)))


if __name__ == "__main__":
    main()
