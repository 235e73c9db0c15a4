"""Download Andrew Lang's twelve Fairy Books from Project Gutenberg, one story a record."""

import json
from collections.abc import Callable
from pathlib import Path
from time import sleep

import requests
import urllib3

from dcse_dist.corpus.prose.gutenberg import book_body, split_stories
from dcse_dist.errors import DcseError, InputError
from dcse_dist.runtime.store.atomic import write_whole
from dcse_dist.version import __version__

# The main site is for people only, and blocks programs. Its robot policy sends them to the mirrors.
MIRROR = "https://gutenberg.pglaf.org"
BOOKS = {
    "blue": 503,
    "red": 540,
    "green": 7277,
    "yellow": 640,
    "pink": 5615,
    "grey": 6746,
    "violet": 641,
    "crimson": 2435,
    "brown": 3282,
    "orange": 3027,
    "olive": 27826,
    "lilac": 3454,
}
PAUSE_SECONDS = 2.0  # between requests, so as not to burden a volunteers' server
_RETRY = urllib3.Retry(2, backoff_factor=PAUSE_SECONDS, status_forcelist=(429, 500, 502, 503, 504), retry_after_max=120)
# The generated collection's layout, then the main one's, which names a book's file by its encoding.
_LAYOUTS = ("cache/epub/{0}/pg{0}.txt", "{1}/{0}/{0}-0.txt", "{1}/{0}/{0}-8.txt", "{1}/{0}/{0}.txt")
_MAX_BOOK_BYTES = 10_000_000  # the longest book has under a million


def fetch_fairy_tales(
    folder: Path, mirror: str = MIRROR, log: Callable[[str], None] = lambda message: None
) -> tuple[Path, int]:
    """Write `folder/stories.jsonl`; return its path and the number of stories.

    Books already downloaded are not asked for again. They are kept in a hidden folder, so that
    `folder` itself can be given as an input.
    """
    if not mirror.startswith(("http://", "https://")):
        raise InputError(f'the mirror must be an http:// or https:// address, not "{mirror}"')
    kept = folder / ".books"
    try:
        kept.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be used as the output folder: {error.strerror}") from error
    lines, layouts = [], list(_LAYOUTS)
    for colour, number in BOOKS.items():
        path = kept / f"{number}.txt"
        body = book_body(path.read_bytes()) if path.is_file() else None
        if body is None:
            log(f"Downloading the {colour.title()} Fairy Book from the mirror {mirror}")
            content, body = _book(mirror.rstrip("/"), number, layouts)
            path.write_bytes(content)
        stories = split_stories(body)
        if not stories:
            raise DcseError(f"{path}: no stories found in this edition of the {colour.title()} Fairy Book")
        for index, (title, text) in enumerate(stories, 1):
            record = {"id": f"{colour}-{index:02}", "book": colour, "title": title, "text": text}
            lines.append(json.dumps(record, ensure_ascii=False) + "\n")
    target = folder / "stories.jsonl"
    write_whole(str(target), "".join(lines).encode())
    return target, len(lines)


def _book(mirror: str, number: int, layouts: list[str]) -> tuple[bytes, str]:
    """The file as served, and the book's text within it. The layout that served moves to the front of `layouts`."""
    for layout in layouts:
        url = f"{mirror}/{layout.format(number, '/'.join(str(number)[:-1]))}"
        if (content := _download(url)) is None:
            continue
        if (body := book_body(content)) is None:
            raise DcseError(f"{url}: not a whole Project Gutenberg book. Try another --mirror.")
        layouts.sort(key=lambda other: other != layout)
        return content, body
    raise DcseError(f"{mirror} does not have book {number}. Try another --mirror.")


def _download(url: str) -> bytes | None:
    """None if the mirror has no such file."""
    sleep(PAUSE_SECONDS)
    try:
        with requests.Session() as session:
            session.mount(url, requests.adapters.HTTPAdapter(max_retries=_RETRY))
            response = session.get(url, headers={"User-Agent": f"dcse-dist/{__version__}"}, timeout=60, stream=True)
            if response.status_code == 404:
                return None
            response.raise_for_status()
            return response.raw.read(_MAX_BOOK_BYTES, decode_content=True)
    except (OSError, urllib3.exceptions.HTTPError) as error:
        advice = "Finished books are kept: run the command again later, or try another --mirror."
        raise DcseError(f"{url}: {error}. {advice}") from None
