"""Small files that unpack to gigabytes are refused by a process that may take 1.5 GB."""

import gzip
import subprocess
import sys
import zipfile

import pyarrow as pa
import pytest

from dcse_dist.corpus.limits import MAX_RECORD
from tests.corpus.samples import arrow, docx, epub, parquet, tarred, xlsx, zipped

READ = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, [1_500_000_000] * 2)
from dcse_dist.corpus.read import InputError, ReadOptions, read_file
from dcse_dist.corpus.tables.pair_table import read_pair_table
pairs = sys.argv[2:]
try:
    for item in read_pair_table(sys.argv[1], pairs)[1] if pairs else read_file(sys.argv[1], ReadOptions()):
        print(getattr(item, "reason", None) or item.text)
except InputError as error:
    print(error)
"""
LONG = "a" * (MAX_RECORD + 1)
slow = pytest.mark.slow


def read_capped(folder, name, content, *pair_columns):
    (folder / name).write_bytes(content)
    done = subprocess.run([sys.executable, "-c", READ, folder / name, *pair_columns], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def repeated(head, piece, times, tail=""):
    """Gzip members can be joined, so the whole text is never made."""
    return gzip.compress(head.encode()) + gzip.compress(piece.encode()) * times + gzip.compress(tail.encode())


def repeated_rows():
    column = pa.DictionaryArray.from_arrays([1, *[0] * 80, 1], [LONG, "Good."])
    return parquet(pa.table({"text": column, "y": ["b"] * 82}), compression="zstd", store_schema=False)


def test_parquet_rows_over_the_limit_cost_no_other(tmp_path):
    first, *long, last = read_capped(tmp_path, "a.parquet", repeated_rows())
    assert first == last == "Good."
    assert long == ["longer than the limit of 20,000,000 characters a record"] * 80


def test_such_rows_stop_scoring(tmp_path):
    (message,) = read_capped(tmp_path, "a.parquet", repeated_rows(), "text", "y")
    assert "row 2: longer than the limit" in message


@slow
def test_a_huge_row_group_is_refused_in_bounded_memory(tmp_path):
    table = pa.table({"text": pa.chunked_array([pa.array([LONG])] * 80)})
    lines = read_capped(tmp_path, "a.parquet", parquet(table, compression="zstd", use_dictionary=False))
    assert all("limit" in line for line in lines) and lines


def cells(rows):
    return {"S": {"A1": "text"} | {f"A{row}": LONG for row in range(2, rows)}}


TOKENS = '{"sentences": [{"tokens": ['
LARGE = {
    "a.parquet.gz": (lambda: repeated("PAR1", LONG, 100), "unpack it first"),
    "wide.json.gz": (lambda: repeated(TOKENS, f'{{"word": "’{"a" * 1000}"}},' * 1000, 300), "150,000,000 characters"),
    "many.json.gz": (lambda: repeated(TOKENS, '{"word": "a"},' * 10**5, 100, "{}]}]}"), "1,500,000 JSON objects"),
    "indented.json.gz": (lambda: repeated(TOKENS + "\n", ' {"word": "a"},\n' * 10**5, 200), "1,500,000 JSON objects"),
    "shared.xlsx": (lambda: xlsx(cells(100)), "bytes of memory"),
    "corner.xlsx": (lambda: xlsx({"S": {"A1": "text", "XFD1000000": "stray"}}), "limit"),
    "a.tar": (lambda: tarred({"a.txt.gz": repeated("", LONG, 200)}), "20,000,000 characters"),
    "bzip2.zip": (lambda: zipped({"a.txt": LONG}, zipfile.ZIP_BZIP2), "1,100 to 1"),
    "a.txt.zst": (lambda: pa.compress(LONG.encode(), "zstd", asbytes=True) * 200, "20,000,000 characters"),
    "a.docx": (lambda: docx(f"<w:p><w:r><w:t>{LONG}</w:t></w:r></w:p>" * 3), "50,000,000 bytes"),
    "a.epub": (lambda: epub([f"<p>{LONG}</p>"]), "20,000,000 characters"),
    "a.html.gz": (lambda: repeated("<html><p>", LONG, 200), "20,000,000 characters"),
    "a.eml.gz": (lambda: repeated("From: a@example.org\n\n", LONG + "\n", 5), "80,000,000 bytes"),
    "a.feather": (lambda: arrow(pa.table({"text": [LONG] * 50}), pa.ipc.new_file, "zstd"), "bytes of memory"),
}
QUICK = ("a.parquet.gz", "many.json.gz")


@pytest.mark.parametrize("name", [name if name in QUICK else pytest.param(name, marks=slow) for name in LARGE])
def test_the_limits_hold_inside_every_container(tmp_path, name):
    make, limit = LARGE[name]
    (reason,) = read_capped(tmp_path, name, make())
    assert limit in reason
