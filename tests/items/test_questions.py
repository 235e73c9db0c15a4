"""`query` and `script` on ready-made sets and trees."""

import json

import numpy as np
import pytest

import dcse_dist

STAGES = ["seed", "sprout", "flower", "fruit", "jam", "toast", "crumb"]


def run_of(folder, items, cell):
    """Each stage is followed by the next, among labels that tell nothing."""
    rng = np.random.default_rng(0)
    sides = (
        [[STAGES[n % 6 + side], *map("n{}".format, rng.choice(30, 2, False))] for side in (0, 1)] for n in range(600)
    )
    (folder / "pairs.jsonl").write_text("\n".join(json.dumps({"x": cell(x), "y": cell(y)}) for x, y in sides))
    return dcse_dist.run(folder / "pairs.jsonl", folder / "run", items=items, pair_columns=("x", "y"), quiet=True)


@pytest.mark.parametrize(
    ("items", "cell", "asked"),
    [
        ("sets", list, {"sprout", "unheard of"}),
        ("trees", lambda labels: {"labels": labels, "parents": [-1, 0, 0]}, dcse_dist.Tree(["sprout"], [-1])),
    ],
)
def test_a_run_of_items_answers_a_query_and_gives_a_script(tmp_path, items, cell, asked):
    run = run_of(tmp_path, items, cell)
    first = run.query("sprout").to_pylist()[0]
    assert (first["kind"], first["y_event"], first["count"], first["n_cases"]) == ("attested", "flower", 100, 100)
    assert "[sprout]" in first["examples"][0]["marked"]
    assert run.query(asked)["y_event"][0].as_py() == "flower"
    assert run.query("sprout", preceding=True)["x_event"][0].as_py() == "seed"
    assert run.script("sprout")["event"].to_pylist() == STAGES
    with pytest.raises(dcse_dist.InputError, match="cannot be read as"):
        run.query("{oops")
