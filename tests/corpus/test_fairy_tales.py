import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from dcse_dist.corpus import fairy_tales
from dcse_dist.corpus.fairy_tales import BOOKS, fetch_fairy_tales
from dcse_dist.corpus.files import find_files
from dcse_dist.errors import DcseError

TALE = "The miller's daughter Zoë went down to the well.\n" * 20 + "There it ends."
BOOK = (
    (
        "Header\n*** START OF THE PROJECT GUTENBERG EBOOK A BOOK ***\n\n\n\n"
        f"PREFACE\n\n{TALE}\n\n\n\n"
        f"THE WELL(1)\n\n(1) From the Danish.\n\n{TALE}\n\n[Illustration: A WELL]\n\n\n\n"
        f"The Long Road\n\n\n\nI\n\n{TALE}\n\n\n\nII\n\n{TALE}[2]\n\n[From an old book.]\n\n\n\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK A BOOK ***\nLicence\n"
    )
    .replace("\n", "\r\n")
    .encode("latin-1")
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.server.faults.pop(len(self.server.requests), None)
        content = self.server.files.get(self.path)
        self.send_response(fault if isinstance(fault, int) else 200 if content else 404)
        self.send_header("Content-Length", str(len(content or b"")))
        self.send_header("Retry-After", "30")
        self.end_headers()
        self.wfile.write(content[:100] if fault == "cut" else content or b"")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(monkeypatch):
    """`faults` maps a request's number to a status code, or to "cut". Pauses are recorded, not made."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {f"/cache/epub/{number}/pg{number}.txt": BOOK for number in BOOKS.values()}
        server.requests, server.faults, server.pauses = [], {}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(fairy_tales, "sleep", server.pauses.append)
        monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=server.pauses.append))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_books_become_stories_without_front_matter_or_notes(tmp_path, mirror):
    path, count = fetch_fairy_tales(tmp_path, mirror.url)
    first, second = map(json.loads, path.read_text("utf-8").splitlines()[:2])
    assert count == 24
    assert first == {"id": "blue-01", "book": "blue", "title": "THE WELL", "text": TALE}
    assert (second["title"], second["text"]) == ("The Long Road", f"{TALE}\n\n{TALE}")
    assert find_files([str(tmp_path)]) == [str(path)]


def test_requests_are_spaced_and_a_busy_server_is_given_its_time(tmp_path, mirror):
    mirror.faults = {2: 429}
    assert fetch_fairy_tales(tmp_path, mirror.url)[1] == 24
    assert len(mirror.pauses) == len(mirror.requests) == 13
    assert min(mirror.pauses) > 1
    assert mirror.pauses[2] > 29


@pytest.mark.parametrize(("fault", "cause"), [(403, "403"), ("cut", "IncompleteRead")])
def test_a_failure_stops_the_download_and_a_second_call_resumes(tmp_path, mirror, fault, cause):
    mirror.faults = {4: fault}
    with pytest.raises(DcseError, match=cause):
        fetch_fairy_tales(tmp_path, mirror.url)
    assert not (tmp_path / "stories.jsonl").exists()
    assert fetch_fairy_tales(tmp_path, mirror.url)[1] == 24
    assert len(mirror.requests) == 13


def test_a_page_that_is_no_book_is_not_kept(tmp_path, mirror):
    mirror.files["/cache/epub/503/pg503.txt"] = b"<html>Please sign in.</html>"
    with pytest.raises(DcseError, match="not a whole Project Gutenberg book"):
        fetch_fairy_tales(tmp_path, mirror.url)
    assert not list(tmp_path.rglob("*.txt"))


def test_the_real_books_from_a_mirror(tmp_path, mirror, shared):
    mirror.files = {}
    for path in (shared / "lang/raw").iterdir():
        number = path.name.split(".")[0].removesuffix("-8")
        mirror.files[f"/{'/'.join(number[:-1])}/{number}/{path.stem}"] = gzip.decompress(path.read_bytes())
    path, count = fetch_fairy_tales(tmp_path, mirror.url)
    assert abs(count - 438) <= 2
    assert "gutenberg" not in path.read_text("utf-8").lower()
