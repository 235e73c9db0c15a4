"""Mine rules in some documents, and count them again in others.

    python -m benchmarks.quality.rules RUN [--against OTHER] [--distances 0 1 2 3 any] [--shuffle]

RUN is a finished run. Its rules are counted again in OTHER, which needs only its pairs; without OTHER, they are
mined in half of RUN's groups and counted in the rest. There a rule is *above chance* if more documents have a
pair that contains it than independence predicts, and *holds* at Poisson p < 0.05.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dcse_dist.mining.rules.chance import Chance
from scipy.stats import poisson

from dcse_dist.events.english.stopwords import CONTENTLESS
from dcse_dist.mining import extractions
from dcse_dist.mining.rules import RESTATEMENT, WORDS, support
from dcse_dist.mining.rules.containment import find, text_keys
from dcse_dist.mining.rules.evidence import with_columns
from dcse_dist.mining.rules.in_process import mined
from dcse_dist.mining.rules.proposals import Catalogue, Sieve, cells_of_rules
from dcse_dist.mining.rules.strongest import strongest_rules
from dcse_dist.mining.rules.subtrees import read_subtrees
from dcse_dist.mining.rules.verdicts import Corpus
from dcse_dist.model.items.sentences import KIND
from dcse_dist.results.reading import finished_record
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.ids import from_hex, mix
from dcse_dist.runtime.store.schemas import SIDES
from dcse_dist.runtime.store.tables import partitions, read_table

Choice = Callable[[pa.Table], np.ndarray]  # flags some pairs
Part = tuple[pa.Table, pa.Table]

_COLUMNS = sorted({*extractions.PAIR_COLUMNS, *support.PAIR_COLUMNS})
_HEADINGS = ("pairs", "attested", "above chance", "hold", "with a word", "families", "not restatements")


def chosen(half: int | None, distance: str, pairs: pa.Table) -> np.ndarray:
    apart = np.abs(pairs["y_sentence"].to_numpy() - pairs["x_sentence"].to_numpy())
    near = apart <= (np.inf if distance == "any" else int(distance))
    return near if half is None else near & (mix(from_hex(pairs["group_id"]), 0) % np.uint64(2) == half)


def read_pairs(run: Folder, choice: Choice) -> Iterator[pa.Table]:
    for name in partitions(run, "pairs"):
        pairs = run.read_table(name, _COLUMNS)
        if (rows := choice(pairs)).any():
            yield pairs.filter(rows)


def with_extractions(run: Folder, parts: Iterable[pa.Table]) -> Iterator[Part]:
    """A pair that the run did not extract proposes nothing."""
    table = read_table(run, "extractions", ["pair_id", "rule_id", "x_event", "y_event", "x_kept", "y_kept", "score"])
    table = table.sort_by("pair_id").combine_chunks()
    ids = from_hex(table["pair_id"])
    for pairs in parts:
        rows = find(ids, from_hex(pairs["pair_id"]))
        own = table.take(np.maximum(rows, 0))
        proposes = (own["rule_id"].is_valid().to_numpy() & (rows >= 0)).astype(np.int8)
        yield (
            pairs,
            with_columns(own.drop_columns(["pair_id", "rule_id"]), {f"{s}_words_kept": proposes for s in SIDES}),
        )


def shuffled(parts: Iterable[Part]) -> Iterator[Part]:
    """Each second event, with what DCSE kept of it, goes to another pair of the corpus."""
    tables = [pa.concat_tables(some).combine_chunks() for some in zip(*parts, strict=True)]
    order = np.random.default_rng(0).permutation(len(tables[0]))
    for start in range(0, len(order), 50_000):
        own, other = ([t.slice(start, 50_000), t.take(order[start : start + 50_000])] for t in tables)
        pairs, events = (
            with_columns(mine, {name: theirs[name] for name in theirs.column_names if name.startswith("y_")})
            for mine, theirs in (own, other)
        )
        yield pairs, events


def attested(folder: Folder) -> Part:
    """The attested rules, and the trees of their events."""
    rules = strongest_rules(folder)
    events = sorted({event for side in SIDES for event in rules[f"{side}_event"].to_pylist()})
    return rules, read_subtrees(folder, events, ())


def count_again(rules: pa.Table, subtrees: pa.Table, parts: Iterable[pa.Table], unit: str) -> pa.Table:
    """Adds `found`, the number of `unit`s with a pair that contains the rule, and the number `expected`."""
    rules = with_columns(rules, {f"{side}_key": text_keys(rules[f"{side}_event"], WORDS) for side in SIDES})
    catalogue = Catalogue.of(subtrees, WORDS)
    sieve, margins = Sieve.of([rules], len(rules), catalogue), support.Margins.zeros(len(catalogue.keys))
    hits, units = [support.HITS.empty_table()], []
    for pairs in parts:
        units.append(from_hex(pairs[unit]))
        hits += support.find_hits(with_columns(pairs, {"group_id": pairs[unit]}), catalogue.keys, sieve, WORDS, margins)
    cells = support.count_cells(hits)
    corpus = Corpus(catalogue.keys, margins, Chance.of(np.unique(np.concatenate(units), return_counts=True)[1]))
    found = np.append(cells["support"].to_numpy(), 0)[find(cells["cell"].to_numpy(), cells_of_rules(rules))]
    return with_columns(rules, {"found": found, "expected": corpus.chance.expected(corpus.rates(rules))})


def figures(rules: pa.Table) -> list[str]:
    """From "attested" on in `_HEADINGS`. The last three count among the rules that hold."""
    found, expected = rules["found"].to_numpy(), rules["expected"].to_numpy()
    hold = rules.filter(poisson.sf(found - 1, expected) < 0.05).to_pylist()
    content = (
        sum(word not in CONTENTLESS for word in rule[f"{side}_event"].split()) for rule in hold for side in SIDES
    )
    counts = (
        len(hold),
        int((np.fromiter(content, int).reshape(-1, 2) > 1).any(axis=1).sum()),
        len({rule["family"] for rule in hold}),
        len({rule["family"] for rule in hold if rule["kind"] != RESTATEMENT}),
    )
    return [f"{len(rules):,}", f"{(found > expected).sum() / max(len(rules), 1):.0%}", *map("{:,}".format, counts)]


def _discoveries(folder: Folder) -> str:
    rules = pa.concat_tables(folder.read_table(name, ["q_value", "strength"]) for name in partitions(folder, "rules"))
    low, sure = (len(rules.filter(test)) for test in (pc.field("q_value") < 0.1, pc.field("strength") > 0))
    return f"{low:,} rules at q < 0.1, and {sure:,} attested"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Folder.at, metavar="RUN")
    parser.add_argument("--against", type=Folder.at, metavar="OTHER")
    parser.add_argument("--distances", nargs="+", default=["any"], help="mine only pairs so many sentences apart")
    parser.add_argument("--shuffle", action="store_true", help="also mine RUN with its second events shuffled")
    arguments = parser.parse_args()
    run, other = arguments.run, arguments.against or arguments.run
    halves = (None, None) if arguments.against else (0, 1)
    # Near-duplicates count once, but the chapters of a book are documents.
    unit = "doc_id" if finished_record(other, "pair").settings.get("group_column") else "group_id"

    print("| mined within | counted within | " + " | ".join(_HEADINGS) + " |")
    for distance in arguments.distances:
        choice = partial(chosen, halves[0], distance)
        if arguments.against and distance == "any":
            rules, subtrees = attested(run)
        else:
            folder = mined(with_extractions(run, read_pairs(run, choice)), KIND)
            rules, subtrees = attested(folder)
        size = choice(read_table(run, "pairs", ["group_id", "x_sentence", "y_sentence"])).sum()
        for limit in dict.fromkeys(("any", distance)):
            counted = count_again(rules, subtrees, read_pairs(other, partial(chosen, halves[1], limit)), unit)
            print("| " + " | ".join([distance, limit, f"{size:,}", *figures(counted)]) + " |", flush=True)
    if arguments.shuffle:
        folder = mined(shuffled(with_extractions(run, read_pairs(run, partial(chosen, None, "any")))), KIND)
        print(f"The run has {_discoveries(run)}. Shuffled, it has {_discoveries(folder)}.")


if __name__ == "__main__":
    main()
