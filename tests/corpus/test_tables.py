import datetime
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dcse_dist.corpus.read import ReadOptions, read_file
from dcse_dist.corpus.tables.pair_table import read_pair_table
from dcse_dist.errors import InputError
from tests.corpus.samples import read, rejects, texts


@pytest.mark.parametrize(
    "content",
    [
        'id,text\na,"Yes, she left."\nb,He left.\n',
        "Stories\nExported;today\n\n ID ;Text;\na;Yes, she left.;\n;;\n\nb;He left.;\n",
        'sep=,\nid, text\na, "Yes, she left." \nid, text\nb, He left.',
        "text\tid\nYes, she left.\ta\nHe left.\tb\n",
        '// export\n{"ID": "a", "Text": "Yes, she left."},\n\n{"id": "b", "text": "He left.",}',
        '[\n {"id": "a",\n  "text": "Yes, she left."},\n {"id": "b", "text": "He left."}\n]',
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    found = [(document.name, document.text) for document in read(tmp_path, content, "a.csv")]
    assert found == [("a", "Yes, she left."), ("b", "He left.")]


def test_speech_in_unquoted_tsv_does_not_swallow_rows(tmp_path):
    lines = ['"Go," she said.', '"Stay', "He stayed.", 'for ever"']
    content = "id\ttext\n" + "".join(f"{number}\t{line}\n" for number, line in enumerate(lines))
    assert texts(read(tmp_path, content)) == lines


def test_bad_csv_rows_are_rejected_with_their_line(tmp_path):
    items = read(tmp_path, 'id,text\n1,"Two\nlines."\n2,Yes, no.\n3\n4,Good.\n5,"Cut sh', "a.csv")
    assert texts(items) == ["Two lines.", "Good."]
    assert [location for location, _ in rejects(items)] == ["line 4", "line 5", "line 7"]


def test_bad_json_lines_are_rejected_with_their_line(tmp_path):
    lines = ['{"text": "cut', '{"other": 1}', '{"text": 7}', "3", "[" * 100_000, '{"text": "Good."}']
    items = read(tmp_path, "\n".join(lines))
    assert texts(items) == ["Good."]
    assert rejects(items) == [
        ("line 1", "not valid JSON: Unterminated string starting at column 10"),
        ("line 2", 'no "text" field'),
        ("line 3", '"text" is not text but int'),
        ("line 4", "not a JSON object"),
        ("line 5", "JSON nested too deeply"),
    ]


@pytest.mark.parametrize(("name", "content"), [("a.csv", "id,body\n1,Hi."), ("a", '{"id": 1, "body": "Hi."}')])
def test_a_missing_column_names_those_there_and_the_option(tmp_path, name, content):
    with pytest.raises(InputError, match=r'line 1: no column "text".*"id", "body".*--text-column'):
        read(tmp_path, content, name)
    assert texts(read(tmp_path, content, name, text_column="Body")) == ["Hi."]


def test_two_text_columns_are_ambiguous(tmp_path):
    with pytest.raises(InputError, match='2 columns are named "text"'):
        read(tmp_path, "Text,TEXT\na,b\n", "a.csv")


@pytest.mark.parametrize(("later", "expected"), [("25/03/1997", "1997-02-01"), ("03/25/1997", "1997-01-02")])
def test_a_later_date_tells_the_order_of_day_and_month(tmp_path, later, expected):
    assert read(tmp_path, f"date,text\n01/02/1997,A.\n{later},B.")[0].date == expected


def test_the_order_of_day_and_month_is_not_guessed(tmp_path):
    with pytest.raises(InputError, match='line 2: the date "01/02/1997"'):
        read(tmp_path, "date,text\n01/02/1997,A.\n")


def test_a_pair_has_exactly_two_paragraphs(tmp_path):
    content = 'First Event,then\n"He fell.\n\nIt hurt.",He cried.\nAlone.,\n'
    pair, lone = read(tmp_path, content, "a.csv", pair_columns=("first_event", "then"))
    assert (pair.text, pair.is_pair) == ("He fell. It hurt.\n\nHe cried.", True)
    assert lone.reason == '"then" is empty'


def test_pair_columns_need_a_table(tmp_path):
    with pytest.raises(InputError, match="this is plain text"):
        read(tmp_path, "He fell. He cried.", pair_columns=("x", "y"))


@pytest.fixture
def parquet(tmp_path):
    dates = pa.array([datetime.datetime(1997, 3, 25), None], pa.timestamp("ns"))
    table = pa.table({"id": [7, 8], "date": dates, "x": ["He’s ill.", None], "y": ["He died.", "No."]})
    pq.write_table(table, tmp_path / "table")
    return str(tmp_path / "table"), table


def test_parquet_gives_documents(parquet):
    document, _ = read_file(parquet[0], ReadOptions(text_column="x"))
    assert (document.name, document.location, document.date) == ("7", "row 1", "1997-03-25")


def test_a_parquet_table_to_score_is_unchanged(parquet):
    assert read_pair_table(parquet[0], ("x", "y")) == (
        parquet[1],
        [("He's ill.", "He died."), '"x" is empty'],
    )


def test_a_csv_table_to_score_keeps_bad_rows_and_leading_zeros(tmp_path):
    (tmp_path / "a.csv").write_text("id,X,Y,id,\n007,a,b,1,\n\n008,a,b,c,d,e\n009,a\n")
    table, rows = read_pair_table(str(tmp_path / "a.csv"), ("x", "y"))
    assert table.column_names == ["id", "X", "Y", "id_4", "column_5"]
    assert table["id"].to_pylist() == ["007", "008", "009"]
    assert rows[0] == ("a", "b")
    assert rows[1].startswith("line 4: 6 fields")
    assert rows[2] == 'line 5: the row ends before the column "y"'


def test_a_json_table_to_score_keeps_types_where_rows_agree(tmp_path):
    records = [{"x": "a", "y": "b", "n": 1, "mixed": 1}, {"x": "c", "y": "d", "mixed": "one"}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)) + "\n{broken")
    table, rows = read_pair_table(str(tmp_path / "a.jsonl"), ("x", "y"))
    assert table.select(["n", "mixed"]).to_pydict() == {"n": [1, None, None], "mixed": ["1", "one", None]}
    assert rows[2].startswith("line 3: not valid JSON")


@pytest.mark.parametrize(
    ("rows", "bad"),
    [
        ("He fell ill, badly.,He died.,\nHe ran.,He fell.,1\n", [True, False]),
        ("He paid 1,000.,He left.,\n", [True]),
        ("a,b,1,\na,b,,\nHe fell ill, badly.,He died.,,\n", [False, False, True]),
    ],
)
def test_an_empty_cell_too_many_is_a_shift_unless_every_row_has_it(tmp_path, rows, bad):
    (tmp_path / "a.csv").write_text("x,y,label\n" + rows)
    assert ["under a header of 3" in row for row in read_pair_table(str(tmp_path / "a.csv"), ("x", "y"))[1]] == bad


@pytest.mark.parametrize(
    "content",
    ["Title\n\nid,s1,s2,topic\n1,She ran.,She fell.,sport", '{"s2": "She fell.", "S1": "She ran.", "topic": "sport"}'],
)
def test_a_text_may_be_spread_over_columns(tmp_path, content):
    (document,) = read(tmp_path, content, "a.csv", text_column="s1,s2")
    assert (document.text, document.is_pair, document.metadata) == ("She ran.\n\nShe fell.", False, {"topic": "sport"})
    with pytest.raises(InputError, match=r'no column "s3".*--text-column'):
        read(tmp_path, content, "a.csv", text_column="s1,s3")


def test_a_column_with_that_very_name_comes_first(tmp_path):
    assert texts(read(tmp_path, 'a,b,"a,b"\nA.,B.,Both.', "a.csv", text_column="a,b")) == ["Both."]
