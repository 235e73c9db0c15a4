import gzip
import json
import lzma
import os

import fsspec
import pyarrow as pa
import pytest

from dcse_dist.corpus.document import Skipped
from dcse_dist.corpus.files import find_files
from dcse_dist.corpus.read import ReadOptions, read_file
from dcse_dist.corpus.tables.pair_table import read_pair_table
from dcse_dist.errors import InputError
from tests.corpus.samples import FILES, arrow, parquet, read, rejects, tarred, texts, xlsx, zipped

STORIES = ["A miller bought a boat.", "A tailor lost his purse."]
TABLE = pa.table({"text": STORIES})
LINES = "\n".join(json.dumps({"text": text}) for text in STORIES).encode()
MEMBERS = {"tales/0.txt": STORIES[0], "tales/1.txt": STORIES[1]}
CONTAINERS = {
    "a.jsonl.zst": pa.compress(LINES[:9], "zstd", asbytes=True) + pa.compress(LINES[9:], "zstd", asbytes=True),
    "a.zip": zipped(MEMBERS),
    "a.tar": tarred(MEMBERS),
    "a.tgz": gzip.compress(tarred(MEMBERS)),
    "a.tar.xz": lzma.compress(tarred(MEMBERS)),
    "a.tar.zst": pa.compress(tarred(MEMBERS), "zstd", asbytes=True),
    "parquet.tar": tarred({"a.parquet": parquet(TABLE)}),
    "gzip.zip": zipped({"a.jsonl.gz": gzip.compress(LINES)}),
    "a.parquet.gz": gzip.compress(parquet(TABLE)),
    "a.arrow": arrow(TABLE),
    "a.feather": arrow(TABLE, pa.ipc.new_file, "lz4"),
    "a.xlsx": xlsx({"S": {"A1": "text", "A2": STORIES[0], "A3": STORIES[1]}}),
    "a.json": json.dumps(STORIES, indent=1).encode(),
    "strings": json.dumps(STORIES).encode(),
    "strings.jsonl": "\n".join(map(json.dumps, STORIES)).encode(),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_gives_the_same_stories(tmp_path, name):
    items = read(tmp_path, CONTAINERS[name], name)
    assert (texts(items), len(items)) == (STORIES, 2)


@pytest.mark.parametrize("name", ["a.zip", "a.tgz", "a.xlsx", "a.jsonl.zst"])
def test_containers_are_read_from_urls(name):
    fsspec.filesystem("memory").pipe(f"/containers/{name}", CONTAINERS[name])
    assert texts(read_file(f"memory://containers/{name}", ReadOptions())) == STORIES


@pytest.mark.parametrize("name", ["a.jsonl.zst", "a.zip", "a.tgz", "a.tar.zst", "a.arrow", "a.xlsx"])
def test_a_truncated_container_is_rejected(tmp_path, name):
    reason = read(tmp_path, CONTAINERS[name][:-20], name)[-1].reason
    assert "truncated" in reason


@pytest.mark.parametrize("size", [1024, 1100, 1540])
def test_a_tar_cut_anywhere_keeps_its_whole_members_and_says_so(tmp_path, size):
    items = read(tmp_path, CONTAINERS["a.tar"][:size], "a.tar")
    assert texts(items) == STORIES[:1]
    assert "truncated" in items[-1].reason


@pytest.mark.parametrize(("name", "pack"), [("a.zip", zipped), ("a.tar", tarred)])
def test_an_archive_reads_as_its_folder_would(tmp_path, name, pack):
    files = FILES | {"k.pdf": "%PDF-1.4", "l/README": "About.", "m.txt": ""}
    hidden = {"__MACOSX/._j.txt": "junk", "tales/.git/config": "junk"}
    packed = read(tmp_path, pack({f"./tales/{name}": text for name, text in files.items()} | hidden), name)
    folder = tmp_path / "tales"
    (folder / "l").mkdir(parents=True)
    loose = [item for file, text in files.items() for item in read(folder, text, file)]
    for item in loose:
        if hasattr(item, "source"):
            item.source = item.source.replace(str(tmp_path), str(tmp_path / name))
        elif hasattr(item, "location"):
            item.location = "tales/k.pdf, whole file"
    assert packed == loose


def test_a_hugging_face_folder_gives_its_data_once(tmp_path):
    side = {
        "dataset_dict.json": b'{"splits": ["train"]}',
        "dataset_info.json": b'{"features": {}}',
        "state.json": b'{"_data_files": []}',
        "cache-0123456789abcdef.arrow": arrow(pa.table({"indices": [1, 0]})),
        "indices.arrow": arrow(pa.table({"indices": [1, 0]})),
        "tales.py": b"import datasets",
    }
    for name, content in side.items():
        assert read(tmp_path, content, name) == [Skipped("documentation file")]
    assert texts(read(tmp_path, LINES, "state.json")) == STORIES


def test_an_arrow_file_under_another_name_is_not_text(tmp_path):
    assert "suffix .arrow" in read(tmp_path, arrow(pa.table({"text": STORIES * 500})), "data")[0].reason


def test_the_strings_of_inner_arrays_are_not_documents(tmp_path):
    assert not texts(read(tmp_path, json.dumps([STORIES, STORIES]), "a.json"))


def test_a_workbook_as_people_keep_it(tmp_path):
    tales = {"B2": "Text", "B4": "ID", "C4": "Text", "D4": "date", "E4": "stars", "B6": 7, "C6": "Hi.", "D6": 43538}
    content = xlsx({"Notes": {"A1": "Collected in May"}, "Tales": tales | {"E6": 4}, "Empty": {}})
    skipped, document = read(tmp_path, content, "a.xlsx")
    assert skipped == Skipped("sheet without the named columns")
    assert (document.name, document.location, document.date) == ("7", 'sheet "Tales", row 6', "2019-03-14")
    assert document.metadata == {"stars": "4"}
    with pytest.raises(InputError, match='no column "body"'):
        read(tmp_path, content, "a.xlsx", text_column="body")


def test_pairs_to_score_may_be_a_workbook_or_arrow(tmp_path):
    table = pa.table({"x": ["a"], "y": ["b"], "note": ["c"]})
    cells = {"A1": "x", "B1": "y", "C1": "note", "A2": "a", "B2": "b", "C2": "c"}
    for name, content in {"a.xlsx": xlsx({"S": cells}), "a.arrow": arrow(table)}.items():
        (tmp_path / name).write_bytes(content)
        assert read_pair_table(str(tmp_path / name), ("x", "y")) == (table, [("a", "b")])


def test_a_date_that_python_lacks_costs_no_row(tmp_path):
    table = TABLE.append_column("until", pa.array([2**31 - 1, 0], pa.date32()))
    items = read(tmp_path, parquet(table))
    assert ([item.metadata for item in items], rejects(items)) == ([{}, {"until": "1970-01-01"}], [])


def test_a_name_that_is_not_utf8_is_spelled_out(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("She left.")
    (document,) = read_file(find_files([str(tmp_path)])[0], ReadOptions())
    assert (document.name, document.source) == ("caf\\xe9.txt", f"{tmp_path}/caf\\xe9.txt")
