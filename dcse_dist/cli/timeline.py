"""dcse timeline."""

import json
from argparse import Namespace
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import pyarrow as pa

from dcse_dist.cli.sheet import sheet_writer
from dcse_dist.cli.terminal import printable, quotation, who
from dcse_dist.results.evidence.examples import NOT_FACTS
from dcse_dist.results.reading import counted
from dcse_dist.results.selection import Selection, conditions
from dcse_dist.results.timeline import timeline
from dcse_dist.runtime.store.folder import Folder


def main(arguments: Namespace) -> None:
    folder = Folder.at(arguments.run)
    write = sheet_writer(folder, arguments)
    selection = Selection.read(folder, conditions(arguments.where), arguments.actor)
    table = timeline(folder, selection)
    if write:
        write(table)
    if arguments.json:
        print(json.dumps({"actors": selection.actors, "rows": table.to_pylist()}, indent=2))
        return
    documents = counted(len(table["doc_id"].unique()), "document")
    print(f"{who(selection.actors)}: {counted(len(table), 'event')} in {documents}")
    print(f"They are in {arguments.output}" if write else "\n".join(_lines(table, len(selection.actors) > 1)))


def _lines(table: pa.Table, several: bool) -> Iterator[str]:
    for (_, document, date), rows in groupby(table.to_pylist(), itemgetter("doc_id", "document", "date")):
        yield "\n" + printable(", ".join(filter(None, (date, document))))
        for text, events in groupby(rows, itemgetter("text")):
            for row in events:
                notes = ", ".join(filter(None, (row["actor"] * several, NOT_FACTS.get(row["status"]))))
                yield f"  {row['step'] + 1:>6}  {printable(row['phrase'] + f' ({notes})' * bool(notes))}"
            yield quotation(text)
