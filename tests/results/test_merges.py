import openpyxl
import pytest

from dcse_dist import InputError
from dcse_dist.results.merges import read_merges

MERGES = {"X say": "", "detain X": "arrest X", "nab X": "arrest X"}


@pytest.mark.parametrize(
    "content",
    [
        b"event,as\ndetain X,arrest X\nnab X,detain X\nX say,\narrest X,arrest X\n",
        "\ufeffEvent;AS;note\r\n detain  X ;arrest x;é\r\n\r\nnab X;arrest X;\r\nX say;;\r\n;;\r\n".encode(),
        "event\tas\ndetain\xa0X\tarrest X\nnab X\tarrest X\nX say\t\n".encode("utf-16"),
    ],
)
def test_a_table_is_read_as_spreadsheets_save_it(tmp_path, content):
    (tmp_path / "merge.csv").write_bytes(content)
    assert read_merges(str(tmp_path / "merge.csv")) == MERGES


def test_a_workbook_is_read(tmp_path):
    book = openpyxl.Workbook()
    for row in [("event", "as"), *((event, target or None) for event, target in MERGES.items())]:
        book.active.append(row)
    book.save(tmp_path / "merge.xlsx")
    assert read_merges(str(tmp_path / "merge.xlsx")) == MERGES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("event,as\na X,b X\nb X,a X\n", "go in a circle: a X -> b X -> a X"),
        ("event,as\na X,b X\na X,c X\n", "line 3: an earlier row says something else of 'a X'"),
        ("event,as\n,b X\n", "line 2: the event is empty"),
        ("label,to\na X,b X\n", 'no column "event".*--merge needs "event" and "as"'),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, content, message):
    (tmp_path / "merge.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_merges(str(tmp_path / "merge.csv"))
