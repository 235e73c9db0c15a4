"""What the commands do, for Python. `dcse_dist` exports these names; docs/using.md describes them."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa
from distributed import Client

from dcse_dist import checks
from dcse_dist.corpus.limits import BadRecord
from dcse_dist.corpus.records import Row, check_columns, matching_columns
from dcse_dist.corpus.tables.pair_table import read_pair_table
from dcse_dist.errors import InputError
from dcse_dist.mining.rules.strongest import strongest_rules
from dcse_dist.model.items import kind_name, kind_of
from dcse_dist.model.items.kind import Kind, Sides
from dcse_dist.pipeline.apply import prepare_to_apply
from dcse_dist.pipeline.job import Job
from dcse_dist.pipeline.prepare import prepare
from dcse_dist.pipeline.run import run_job
from dcse_dist.results.compare.comparison import compare
from dcse_dist.results.export.folder import export
from dcse_dist.results.export.rule_file import export_rules, is_rule_file
from dcse_dist.results.new_pairs import put_beside, score_rows
from dcse_dist.results.query import query
from dcse_dist.results.reading import finished_record
from dcse_dist.results.saved import SavedModel
from dcse_dist.results.script import script
from dcse_dist.results.selection import Selection, conditions
from dcse_dist.results.timeline import timeline
from dcse_dist.runtime.progress import Progress
from dcse_dist.runtime.store.folder import Folder
from dcse_dist.runtime.store.record import load_record
from dcse_dist.runtime.store.tables import read_table
from dcse_dist.settings import APPLY_SETTINGS, OPTIONS, Settings, check, unknown

Location = str | os.PathLike[str]
Where = Mapping[str, Any] | str | Sequence[str] | None


class Run:
    """A run folder or an export, as `run` and `open_run` return it. Each call reads the folder anew."""

    def __init__(self, folder: Folder, vectors: str | None = None) -> None:
        self._folder, self._vectors = folder, vectors

    def __repr__(self) -> str:
        return f"<Run {self.location}>"

    @property
    def location(self) -> str:
        """The folder's absolute path, or its URL."""
        return self._folder.location

    @property
    def metrics(self) -> dict[str, Any]:
        """The content of metrics.json."""
        finished_record(self._folder, "evaluate")
        return dict(self._folder.read_json("metrics.json"))

    def table(self, name: str, columns: Sequence[str] | None = None) -> pa.Table:
        """One of the tables that docs/outputs.md lists, whole and in memory."""
        chosen = None if columns is None else checks.texts("columns", columns, "a list of names")
        return read_table(self._folder, checks.text("name", name), chosen)

    def rules(self, top: int = 20) -> pa.Table:
        """The strongest attested rules, strongest first."""
        top = checks.count("top", top)
        finished_record(self._folder, "report")
        return strongest_rules(self._folder, top)

    def score(
        self,
        pairs: Location | Iterable[tuple[Any, Any]] | pa.Table,
        *,
        pair_columns: tuple[str, str] = ("x", "y"),
        client: Client | None = None,
        quiet: bool = False,
    ) -> pa.Table:
        """The rows of `pairs`, in order, with their events and scores, as `dcse score` writes them.

        `pairs` is a file, an Arrow table, a pandas or polars data frame, or (first, second) tuples.
        """
        columns, progress = check("pair_columns", pair_columns), Progress(checks.flag("quiet", quiet))
        _check_client(client)
        saved = SavedModel.open(self._folder, self._vectors, progress.log)
        if isinstance(pairs, str | os.PathLike):
            table, rows = read_pair_table(checks.path("pairs", pairs), columns, saved.kind.clean_cell)
        else:
            table = _as_table(pairs, columns, saved.kind)
            rows = _sides(table, columns, saved.kind)
        return put_beside(table, score_rows(saved, rows, Settings(), client, progress), progress.log)

    def query(
        self,
        event: str | Sequence[str],
        *later: str,
        preceding: bool = False,
        top: int = 10,
        min_documents: int | None = None,
        examples: int = 1,
        where: Where = None,
        actor: str | None = None,
    ) -> pa.Table:
        """What follows `event`, given in ordinary words, or what leads to it. Several events are a story so far."""
        story = checks.texts("event", _typed(event)) + checks.texts("event", list(map(_typed, later)))
        preceding = checks.flag("preceding", preceding)
        fewest = None if min_documents is None else checks.count("min_documents", min_documents)
        limits = {"top": checks.count("top", top), "min_documents": fewest}
        question: dict[str, Any] = _question(examples, where, actor) | limits
        return query(self._folder, self._vectors, story, preceding=preceding, **question, log=Progress().log).answers

    def script(self, event: str, *, examples: int = 2, where: Where = None, actor: str | None = None) -> pa.Table:
        """The usual course of things around `event`, a row a step. It warns if there is too little to go on."""
        question = _question(examples, where, actor)
        course = script(
            self._folder, self._vectors, checks.text("event", _typed(event)), **question, log=Progress().log
        )
        if course.warning:
            warnings.warn(course.warning, stacklevel=2)
        return course.steps

    def compare(
        self, by: str, *, top: int | None = None, examples: int = 0, where: Where = None, actor: str | None = None
    ) -> pa.Table:
        """The events and rules that are typical of each value of a metadata field, folder, year or pronoun."""
        top = None if top is None else checks.count("top", top)
        return compare(self._folder, checks.text("by", by), top=top, **_question(examples, where, actor))

    def timeline(self, actor: str, *, where: Where = None) -> pa.Table:
        """That actor's events in order, across documents and by date where there is one."""
        return timeline(self._folder, Selection.read(self._folder, _conditions(where), checks.text("actor", actor)))

    def apply(
        self,
        inputs: Location | Iterable[Location],
        output: Location,
        *,
        client: Client | None = None,
        overwrite: bool = False,
        quiet: bool = False,
        **settings: Any,
    ) -> "Run":
        """Read new documents with this model, as `dcse apply` does, and open the output."""
        job, progress = _job(inputs, output, None, settings, APPLY_SETTINGS), Progress(checks.flag("quiet", quiet))
        _check_client(client)
        prepared = prepare_to_apply(self._folder, self._vectors, job, progress.log)
        run_job(prepared, progress, checks.flag("overwrite", overwrite), client)
        return Run(prepared.folder)

    def export(self, output: Location, *, attested: bool = False, overwrite: bool = False) -> "Run":
        """Write the model and the rules, without corpus text, into a new folder, and open that.

        To a name that ends in .csv, .xlsx, .gexf or .graphml, write the attested rules, and return this run.
        """
        target = Folder.at(checks.path("output", output))
        if is_rule_file(target):
            export_rules(self._folder, target, checks.flag("overwrite", overwrite))
            return self
        export(self._folder, target, checks.flag("attested", attested))
        return Run(target, self._vectors)


def run(
    inputs: Location | Iterable[Location],
    output: Location,
    *,
    client: Client | None = None,
    overwrite: bool = False,
    from_run: Location | None = None,
    quiet: bool = False,
    **settings: Any,
) -> Run:
    """Run or resume the stages, as `dcse run` does. `settings` are its flags, with _ for -.

    The work goes to `client`, which stays open. Without one, worker processes are started, so a script
    must call this under `if __name__ == "__main__":`. With `from_run`, `inputs` may be empty.
    """
    job = _job(inputs, output, from_run, settings, list(OPTIONS))
    _check_client(client)
    progress, overwrite = Progress(checks.flag("quiet", quiet)), checks.flag("overwrite", overwrite)
    prepared = prepare(job)
    run_job(prepared, progress, overwrite, client)
    return Run(prepared.folder)


def open_run(path: Location, *, vectors: Location | None = None) -> Run:
    """A run or an export. `vectors` is the file of its word vectors, if this machine has not seen them."""
    folder = Folder.at(checks.path("path", path))
    load_record(folder)
    return Run(folder, None if vectors is None else checks.path("vectors", vectors))


def _job(inputs: Any, output: Location, from_run: Location | None, settings: dict[str, Any], known: list[str]) -> Job:
    for name in settings.keys() - set(known):
        raise InputError(unknown(name, known))
    one = isinstance(inputs, str | os.PathLike)
    listed = [inputs] if one else checks.listed("inputs", inputs, "a path or a list of paths")
    if any(isinstance(item, tuple | list | set) for item in listed):
        raise InputError("inputs must be paths of files. For pairs in memory, use dcse_dist.DCSE().fit(x, y).")
    paths = tuple(checks.path("each input", path) for path in listed)
    donor = None if from_run is None else checks.path("from_run", from_run)
    return Job(
        paths, checks.path("output", output), donor, {name: checks.plain(value) for name, value in settings.items()}
    )


def _typed(event: Any) -> Any:
    """A set, a tree, a sequence or a graph, as a command would be given it. A list is a story."""
    name = None if isinstance(event, str | list | tuple) else kind_name(event)
    try:
        return kind_of(name).clean(event) if name else event
    except BadRecord as error:
        raise InputError(f"event: {error}") from None


def _question(examples: int, where: Where, actor: str | None) -> dict[str, Any]:
    actor = None if actor is None else checks.text("actor", actor)
    return {"examples": checks.count("examples", examples, 0), "where": _conditions(where), "actor": actor}


def _conditions(where: Where) -> dict[str, list[str]]:
    if isinstance(where, Mapping):
        listed = {key: value if isinstance(value, list | tuple | set) else [value] for key, value in where.items()}
        return {checks.text("each key of where", key): list(map(str, values)) for key, values in listed.items()}
    return conditions([] if where is None else checks.texts("where", where, "a mapping, or texts such as year=1900"))


def _check_client(client: object) -> None:
    if client is not None and not isinstance(client, Client):
        raise checks.wrong("client", "a distributed.Client", client)


def _as_table(pairs: Any, columns: Sides, kind: Kind) -> pa.Table:
    try:
        if hasattr(pairs, "__arrow_c_stream__") or isinstance(pairs, dict):
            return pa.table(pairs)
        rows = list(pairs)
        if not all(isinstance(row, tuple | list) and len(row) == 2 for row in rows):
            raise TypeError(
                "each item must be two sentences" if kind.is_text else f"each must be two, and each {kind.description}"
            )
        cells, text = [[kind.cell(row[side]) for row in rows] for side in (0, 1)], pa.string() if kind.is_text else None
        return pa.table({name: pa.array(side, text) for name, side in zip(columns, cells, strict=True)})
    except (TypeError, ValueError, OverflowError, BadRecord, pa.ArrowException) as error:
        raise InputError(f"pairs must be a file, a table or (first, second) tuples: {error}") from None


def _sides(table: pa.Table, columns: Sides, kind: Kind) -> list[Sides | str]:
    check_columns("pairs", "header", table.column_names, columns)
    rows: list[Sides | str] = []
    for fields in table.select([matching_columns(table.column_names, name)[0] for name in columns]).to_pylist():
        try:
            rows.append(Row("", fields).pair(columns, kind.clean_cell))
        except BadRecord as error:
            rows.append(str(error))
    return rows
