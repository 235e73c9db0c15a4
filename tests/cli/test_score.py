import json
import os
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dcse_dist import open_run
from dcse_dist.cli.main import main
from dcse_dist.results import new_pairs

TABLE = """\
id,x,y
07,The king quickly mounted a grey horse.,He rode near the river.
03,He mounted a horse.,
05,He mounted a horse.,He sang.
01,It is.,He rode.
09,He rode.,He telephoned.
02,The king quickly mounted a grey horse.,He rode near the river.
"""


@pytest.fixture
def pairs(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text(TABLE)
    return path


def score(run, pairs, *options, name="out.parquet"):
    return main(["score", str(run), str(pairs), "-o", str(pairs.parent / name), *map(str, options)])


def test_a_sentence_that_is_not_english_is_not_scored(finished):
    pairs = [
        ("Il monta sur le cheval.", "He rode."),
        ("He rode.", "Er ritt in den Wald."),
        ("Los Angeles sang.", "He rode."),
    ]
    statuses = open_run(finished.run).score(pairs, quiet=True)["status"].to_pylist()
    assert ["not English" in status for status in statuses] == [True, True, False]


def test_rows_keep_their_order_and_those_without_a_score_say_why(finished, pairs, capsys):
    assert score(finished.run, pairs) == 0
    rows = pq.read_table(pairs.parent / "out.parquet").to_pylist()
    assert [row["id"] for row in rows] == ["07", "03", "05", "01", "09", "02"]
    assert [row["status"] for row in rows] == [
        "ok",
        '"y" is empty',
        "ok",
        "the first sentence has no content word with a vector",
        "the second sentence has no content word with a vector",
        "ok",
    ]
    for row in rows:
        assert {row[name] is None for name in new_pairs.SCORES.names} == {row["status"] != "ok"}
    assert "mount" in rows[0]["x_event"]
    assert rows[0]["percentile"] > 90
    assert rows[0]["score"] == rows[5]["score"] > rows[2]["score"]
    assert "Scored 3 of 6 pairs" in capsys.readouterr().out
    assert sorted(path.name for path in pairs.parent.iterdir()) == ["out.parquet", "pairs.csv"]


def test_a_score_depends_on_neither_its_neighbours_nor_its_block(finished, monkeypatch):
    run = open_run(finished.run)
    extractions = run.table("extractions", ["x_text", "y_text"]).slice(0, 30).to_pylist()
    pairs = [(row["x_text"], row["y_text"]) for row in extractions]
    together = run.score(pairs)
    monkeypatch.setattr(new_pairs, "_PARSE_PAIRS", 7)
    monkeypatch.setattr(new_pairs, "_SCORE_PAIRS", 1)
    monkeypatch.setattr(new_pairs, "_BLOCKS_AT_ONCE", 4)
    apart = run.score(pairs[::-1]).take(list(reversed(range(30))))
    assert apart["score"].to_pylist() == pytest.approx(together["score"].to_pylist(), rel=1e-5, abs=1e-5)
    assert apart.select(["x_event", "y_event"]) == together.select(["x_event", "y_event"])


def test_the_inputs_columns_and_types_survive_a_clash_of_names(finished, tmp_path, capsys):
    given = pa.table({"a": ["He fell ill."], "b": ["He died."], "Score": [4], "dcse_score": [[1.5]], "status": [None]})
    pq.write_table(given, tmp_path / "pairs.parquet")
    assert score(finished.run, tmp_path / "pairs.parquet", "--pair-columns", "a,b") == 0
    scored = pq.read_table(tmp_path / "out.parquet")
    assert scored.select(given.column_names).to_pylist() == given.to_pylist()
    assert scored["dcse_dcse_score"][0].as_py() > 0
    assert scored["dcse_status"].to_pylist() == ["ok"]
    assert 'The new one is "dcse_dcse_score"' in capsys.readouterr().err


def test_a_table_without_rows_gives_one_without_rows(finished, pairs):
    pairs.write_text("x,y\n")
    assert score(finished.run, pairs) == 0
    assert pq.read_table(pairs.parent / "out.parquet").shape == (0, 8)


def test_an_output_is_replaced_only_when_asked_and_the_input_never(finished, tmp_path, capsys):
    pairs = tmp_path / "pairs.parquet"
    pq.write_table(pa.table({"x": ["He fell ill."], "y": ["He died."]}), pairs)
    (tmp_path / "link.parquet").symlink_to(pairs)
    (tmp_path / "out.parquet").write_text("earlier")
    for name, options, message in [
        ("pairs.parquet", ["--overwrite"], "is the input"),
        ("link.parquet", ["--overwrite"], "is the input"),
        ("out.parquet", [], "Add --overwrite"),
        ("out.csv", [], "ends in .parquet"),
    ]:
        assert score(finished.run, pairs, *options, name=name) == 2
        assert message in capsys.readouterr().err
    assert (tmp_path / "out.parquet").read_text() == "earlier"
    assert score(finished.run, pairs, "--overwrite") == 0
    assert "score" in pq.read_schema(tmp_path / "out.parquet").names
    assert pq.read_schema(pairs).names == ["x", "y"]


def test_a_write_that_fails_half_way_leaves_the_earlier_output(finished, pairs, monkeypatch, capsys):
    def fill_the_disk(descriptor):
        if not os.fstat(descriptor).st_size:
            return  # the check before the work
        raise OSError(28, "No space left on device")

    (pairs.parent / "out.parquet").write_text("earlier")
    monkeypatch.setattr(os, "fsync", fill_the_disk)
    assert score(finished.run, pairs, "--overwrite") == 1
    assert "No space left" in capsys.readouterr().err
    assert (pairs.parent / "out.parquet").read_text() == "earlier"
    assert len(list(pairs.parent.iterdir())) == 2


def test_other_vectors_are_refused_and_a_renamed_copy_is_not(finished, pairs, capsys):
    other, copy = pairs.parent / "other.txt", shutil.copy(finished.vectors, pairs.parent / "copy.txt")
    other.write_bytes(finished.vectors.read_bytes().replace(b" 0.", b" 1.", 1))
    assert score(finished.run, pairs, "--vectors", other) == 2
    assert "not the word vectors that the model was fitted with" in capsys.readouterr().err
    assert score(finished.run, pairs, "--vectors", copy) == 0


def test_another_parser_model_gives_a_warning_and_scores(exported, pairs, capsys):
    run = shutil.copytree(exported, pairs.parent / "run")
    facts = json.loads((run / "model" / "model.json").read_text())
    facts["parser"] |= {"name": "en_core_web_lg", "version": "3.0.0", "checksum": "0" * 64}
    (run / "model" / "model.json").write_text(json.dumps(facts))
    assert score(run, pairs) == 0
    assert "Warning: the model was fitted on trees from en_core_web_lg 3.0.0" in capsys.readouterr().err


def test_a_damaged_model_gives_a_message(exported, pairs, capsys):
    run = shutil.copytree(exported, pairs.parent / "run")
    (run / "model" / "pivots.npy").write_bytes(b"\x93NUMPY")
    assert score(run, pairs) == 1
    assert "is damaged" in capsys.readouterr().err


@pytest.mark.parametrize("cause", ["an option", pytest.param("its size", marks=pytest.mark.slow)])
def test_workers_give_the_scores_of_this_process(finished, pairs, cause, monkeypatch, capsys):
    here = open_run(finished.run).score(pairs)
    if cause == "its size":
        monkeypatch.setattr(new_pairs, "MOST_CHARACTERS_IN_PROCESS", 10)
    assert score(finished.run, pairs, *(["--workers", "1"] if cause == "an option" else [])) == 0
    assert "Running with" in capsys.readouterr().err
    assert pq.read_table(pairs.parent / "out.parquet") == here
