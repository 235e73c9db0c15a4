"""The export of a model that was fitted in memory."""

import pyarrow as pa

from dcse_dist.evaluation.held_out import UNTESTED
from dcse_dist.mining.rules.in_process import mined
from dcse_dist.model.estimator import Fit
from dcse_dist.model.items import kind_of
from dcse_dist.results.export.folder import export
from dcse_dist.runtime.store.folder import Folder, json_bytes, parquet_bytes
from dcse_dist.runtime.store.record import RunRecord, StageRecord, library_versions
from dcse_dist.runtime.store.schemas import PAIRS, TRACE
from dcse_dist.settings import Settings, defaults_of_today


def export_fit(fit: Fit, settings: Settings, pairs: pa.Table, extracted: pa.Table, target: Folder) -> None:
    """By way of a temporary run, so that its rules are mined, and it is exported, by the code that does so for any."""
    counts = {"fit": fit.counts, "evaluate": {"extractions": len(pairs)}, "report": {}}
    record = RunRecord(
        settings=settings.values(defaults_of_today()),
        libraries=library_versions(),
        stages={stage: StageRecord({}, True, counts=counts[stage]) for stage in counts},
    )
    folder = mined([(pairs, extracted)], kind_of(settings.items))
    for name, content in fit.model.files():
        folder.write(f"model/{name}", content)
    folder.write("pairs/00000.parquet", parquet_bytes(pairs, PAIRS))  # with their words, which the export counts
    folder.write("trace.parquet", parquet_bytes(pa.Table.from_pylist(fit.trace, TRACE), TRACE))
    folder.write("metrics.json", json_bytes(UNTESTED | fit.metrics))
    record.save(folder)
    export(folder, target)
