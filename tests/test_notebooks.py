from pathlib import Path

import nbformat
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from nbclient import NotebookClient

from tests.baskets import planted_baskets
from tests.trials import trial

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
PUBLIC_DATA = {"event_log": "logs/sepsis.xes.gz", "reactions": "reactions/uspto.csv.xz"}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_committed_without_outputs(path):
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in nbformat.read(path, 4).cells)


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_draws(path, tmp_path, request):
    if public := PUBLIC_DATA.get(path.stem):
        (tmp_path / Path(public).name).symlink_to(request.getfixturevalue("shared") / public)
    x, y, _ = planted_baskets(400, seed=1, rules=4, labels=30, size=4)
    lines = [
        {"CustomerID": customer, "InvoiceNo": day, "InvoiceDate": f"2011-01-0{day}", "Description": item, "Quantity": 1}
        for day, baskets in ((1, x), (2, y))
        for customer, basket in enumerate(baskets)
        for item in basket
    ]
    pq.write_table(pa.Table.from_pylist(lines), tmp_path / "online-retail.parquet")
    (tmp_path / "tales").mkdir()
    (tmp_path / "tales" / "trials.conllu").write_text("".join(map(trial, range(120))).replace("knited", "knitted"))
    notebook = NotebookClient(nbformat.read(path, 4), timeout=900).execute(cwd=tmp_path)
    assert any("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ()))
