import bz2
import gzip
import json
import lzma
import random

import pytest

from dcse_dist.corpus.document import Skipped
from dcse_dist.corpus.limits import MAX_RECORD
from dcse_dist.errors import InputError
from tests.corpus.samples import FILES, read, rejects, texts

SAVED_AS = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "code fence": lambda text: f"```\n{text}\n```\n".encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_content_decides_however_a_file_is_saved(tmp_path, name):
    expected = read(tmp_path, FILES[name], name)
    assert texts(expected)
    assert not rejects(expected)
    for way, save in SAVED_AS.items():
        items = read(tmp_path, save(FILES[name]), "no-suffix")
        assert (texts(items), rejects(items)) == (texts(expected), []), way


def test_windows_bytes_are_read_even_amid_utf8(tmp_path):
    assert texts(read(tmp_path, "Zoë ".encode() + "’s café".encode("cp1252"))) == ["Zoë 's café"]


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress, lambda data: bz2.compress(data, 1)])
@pytest.mark.parametrize("layout", [lambda records: "\n".join(map(json.dumps, records)), json.dumps])
def test_a_truncated_archive_keeps_its_whole_documents(tmp_path, compress, layout):
    generator = random.Random(0)
    originals = [generator.randbytes(500).hex() for _ in range(300)]
    packed = compress(layout([{"text": text} for text in originals]).encode())
    items = read(tmp_path, packed[: len(packed) * 4 // 5])
    assert 150 < len(texts(items)) < 300
    assert texts(items) == originals[: len(items) - 1]
    assert rejects(items) == [(f"after {items[-2].location}", "the compressed file is truncated")]


@pytest.mark.parametrize(
    "text",
    [
        "[Chapter 1]\n\nShe left.",
        "He read the\ntext, and then\nhe slept. So\nit ended.",
        "<Untitled> was its name.",
        "Well, she left.\nThen, he left.\nSo, all left.",
    ],
)
def test_prose_is_not_taken_for_another_format(tmp_path, text):
    (document,) = read(tmp_path, text, "story.txt")
    assert document.text.split() == text.split()


def test_a_table_under_another_name_is_not_taken_for_prose(tmp_path):
    with pytest.raises(InputError, match='"id", "body"'):
        read(tmp_path, "id\tbody\n1\tShe left.\n2\tHe left.\n", "export.txt")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"PK\x03\x04rest", "zip archive"),
        (bytes(range(256)), "binary"),
        (b"{\\rtf1 Hello.}", "RTF"),
        (b"PAR1 and no more", "Parquet file is truncated"),
        (b"\x1f\x8b not gzip at all", "damaged"),
    ],
)
def test_other_files_are_rejected_for_what_they_are(tmp_path, content, reason):
    (item,) = read(tmp_path, content)
    assert reason in item.reason


def test_empty_files_and_documents_are_counted(tmp_path):
    assert read(tmp_path, " \n") == [Skipped("empty file")]
    assert read(tmp_path, '{"text": null}\n{"text": " "}') == [Skipped("empty document")] * 2


def test_a_novel_is_one_document(tmp_path):
    novel = "\n\n".join(["The miller had three sons, and the youngest\nwas thought a fool."] * 20_000)
    for content in (novel, json.dumps({"text": novel}), f'id,text\n1,"{novel}"'):
        (document,) = read(tmp_path, content)
        assert document.text.count("\n\n") == 19_999


@pytest.mark.parametrize(
    "layout",
    [
        '{"text": "A."}\n{"text": "%s"}\n{"text": "B."}',
        "id,text\n1,A.\n2,%s\n3,B.",
        "".join(f"<DOC><TEXT>{text}</TEXT></DOC>" for text in ("A.", "%s", "B.")),
    ],
)
def test_a_record_over_the_limit_costs_no_other(tmp_path, layout):
    items = read(tmp_path, layout % ("a" * (MAX_RECORD + 1)), "a.csv")
    assert texts(items) == ["A.", "B."]
    assert "limit of 20,000,000 characters" in items[1].reason
