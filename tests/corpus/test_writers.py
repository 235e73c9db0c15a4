"""Sound files, as other programs and servers hand them over, are not taken for damaged ones."""

import datetime
import gzip
import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import duckdb
import fsspec
import pyarrow as pa
import pytest
from backports import zstd
from fsspec.implementations.memory import MemoryFile
from pyarrow import feather

from dcse_dist.corpus.inputs import identify_inputs
from dcse_dist.corpus.read import ReadOptions, read_file
from dcse_dist.errors import DcseError, InputError
from dcse_dist.runtime.store.folder import Folder
from tests.corpus.samples import parquet, read, texts, xlsx, zipped

STORIES = [f"Miller {number} bought a boat." for number in range(300)]
TABLE = pa.table({"text": STORIES})
LINES = "".join(f'{{"text": "{text}"}}\n' for text in STORIES).encode()
SERVED = {"a.jsonl.gz": gzip.compress(LINES), "a.parquet": parquet(TABLE), "a.zip": zipped({"a.jsonl": LINES})}


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_may_hold_its_texts_as_deltas(tmp_path, encoding):
    assert texts(read(tmp_path, parquet(TABLE, use_dictionary=False, column_encoding=encoding))) == STORIES


def test_duckdbs_partitions_keep_their_columns(tmp_path):
    rows = "SELECT text, 2004 AS year, 'sea/lake' AS topic FROM TABLE_"
    options = "FORMAT parquet, PARQUET_VERSION V2, PARTITION_BY (year, topic)"
    duckdb.connect().register("TABLE_", TABLE).sql(f"COPY ({rows}) TO '{tmp_path}/out' ({options})")
    documents = list(read_file(str(next(tmp_path.rglob("*.parquet"))), ReadOptions()))
    assert (texts(documents), documents[0].metadata) == (STORIES, {"year": "2004", "topic": "sea/lake"})


def test_sparks_timestamps_may_be_centuries_old(tmp_path):
    table = pa.table({"text": ["She left."], "date": [datetime.datetime(1605, 11, 5)]})
    assert (
        read(tmp_path, parquet(table, use_deprecated_int96_timestamps=True, store_schema=False))[0].date == "1605-11-05"
    )


@pytest.mark.slow
def test_a_large_row_group_that_packs_well_is_read(tmp_path):
    table = pa.table({"text": [f"{number} {'a' * 100_000}" for number in range(2100)]})
    content = parquet(table, compression="zstd", use_dictionary=False, write_batch_size=10)
    (tmp_path / "a.parquet").write_bytes(content)
    assert next(read_file(str(tmp_path / "a.parquet"), ReadOptions())).text == table["text"][0].as_py()


@pytest.mark.filterwarnings("ignore:Feather V1")
def test_feather_of_the_first_version(tmp_path):
    feather.write_feather(TABLE, packed := io.BytesIO(), version=1)
    assert texts(read(tmp_path, packed.getvalue(), "a.feather")) == STORIES


def test_zstd_with_the_longest_window(tmp_path):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    assert texts(read(tmp_path, packer.compress(LINES) + packer.flush(), "a.zst")) == STORIES


def test_excels_escape_for_a_carriage_return_is_no_text(tmp_path):
    content = xlsx({"S": {"A1": "text", "A2": "She left._x000D_\nHe stayed."}})
    assert texts(read(tmp_path, content, "a.xlsx")) == ["She left.\n\nHe stayed."]


@pytest.mark.parametrize(("name", "encoding"), [("café.txt", "utf-8"), ("café.txt", "cp437"), ("予定表.txt", "cp932")])
def test_a_zips_names_need_not_be_marked_as_utf8(tmp_path, name, encoding):
    stand_in = "n" * len(name.encode(encoding))
    content = zipped({stand_in: "She left."}).replace(stand_in.encode(), name.encode(encoding))
    assert read(tmp_path, content, "a.zip")[0].name == name


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman", "cp932"])
@pytest.mark.parametrize("before", [0, 5000])
def test_an_apostrophe_keeps_its_negation_however_late_it_comes(tmp_path, encoding, before):
    (text,) = texts(read(tmp_path, ("He walked on. " * before + "He didn’t stop.").encode(encoding)))
    assert text.endswith("He didn't stop.")


def test_another_legacy_encoding_is_named_as_the_cause(tmp_path):
    assert "encoding" in read(tmp_path, "He left for Москва.".encode("cp1251"))[0].reason


class Plain(BaseHTTPRequestHandler):
    """It tells no length, serves no ranges and knows no HEAD."""

    def do_GET(self):
        name, _, query = self.path[1:].partition("?")
        self.send_response(200 if name in SERVED and query == "download=1&x=*" else 404)
        self.end_headers()
        self.wfile.write(SERVED.get(name, b""))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Plain) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("name", SERVED)
def test_the_plainest_web_server_will_do(tmp_path, server, name):
    (file,) = identify_inputs([f"{server}/{name}?download=1&x=*"], [], Folder(str(tmp_path)))
    assert (file.size, texts(read_file(file.path, ReadOptions()))) == (len(SERVED[name]), STORIES)


def test_a_missing_web_page_is_refused_up_front(tmp_path, server):
    with pytest.raises(InputError, match="404"):
        identify_inputs([f"{server}/gone.txt"], [], Folder(str(tmp_path)))


@pytest.mark.parametrize("name", SERVED)
def test_a_busy_store_is_not_taken_for_a_damaged_file(name, monkeypatch):
    def fail_later(file, size=-1):
        if file.tell():
            raise OSError("503 SlowDown")
        return io.BytesIO.read(file, min(size, 100))

    fsspec.filesystem("memory").pipe(f"/busy/{name}", SERVED[name])
    monkeypatch.setattr(MemoryFile, "read", fail_later, raising=False)
    with pytest.raises(DcseError, match=r"503 SlowDown.*run the same command again"):
        list(read_file(f"memory://busy/{name}", ReadOptions()))
