"""dcse compare."""

import json
from argparse import Namespace
from collections.abc import Iterator
from itertools import groupby

import pyarrow as pa

from dcse_dist import checks
from dcse_dist.cli.sheet import sheet_writer
from dcse_dist.cli.terminal import labelled, printable, quoted_passages
from dcse_dist.results.compare.comparison import EVENT, RULE, compare
from dcse_dist.results.compare.log_odds import FEWEST_GROUPS
from dcse_dist.results.selection import conditions
from dcse_dist.runtime.store.folder import Folder

_TOP = 10


def main(arguments: Namespace) -> None:
    folder = Folder.at(arguments.run)
    write = sheet_writer(folder, arguments)
    top = None if write or arguments.json else _TOP
    table = compare(
        folder,
        arguments.by,
        where=conditions(arguments.where),
        actor=arguments.actor,
        top=top if arguments.top is None else checks.count("top", arguments.top),
        examples=checks.count("examples", arguments.examples, 0),
    )
    if write:
        write(table)
    if arguments.json:
        print(json.dumps({"by": arguments.by, "rows": table.to_pylist()}, indent=2))
    elif write:
        print(f"{len(table):,} typical events and rules are in {arguments.output}")
    else:
        print("\n".join(_lines(table, arguments.by)))


def _lines(table: pa.Table, key: str) -> Iterator[str]:
    if not len(table):
        yield f"No event or rule is clearly typical of one {printable(key)}."
        yield f"That takes {FEWEST_GROUPS} or more groups of documents with the value, and a difference beyond chance."
        yield "Numbers can be pooled: --where year=1800..1869 --where year=1870..1930"
    for value, rows in groupby(table.to_pylist(), lambda row: row["value"]):
        yield f"{printable(key)} = {printable(value)}\n       z  times as often  happened  elsewhere  mentioned"
        for row in sorted(rows, key=lambda row: (EVENT, RULE).index(row["kind"])):
            figures = "  {z:>6.1f}  {ratio:>14.1f}  {count:>8,}  {other_count:>9,}  {n_mentions:>9,}  ".format(**row)
            yield figures + (
                labelled(row["phrase"], row["event"]) if row["kind"] == EVENT else printable(row["phrase"])
            )
            yield from quoted_passages(row["examples"])
        yield ""
