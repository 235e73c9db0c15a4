"""Finding the document that kills whole workers, as it does where a container is killed for its memory.

An attempt is noted in the run folder before it begins, and the note is removed when it has ended. A worker also
dies for reasons of its own, so a document is blamed only after two attempts on its partition and two on itself.
"""

from collections.abc import Sequence
from contextlib import suppress

from dcse_dist.corpus.document import Document, Rejected, Sentence
from dcse_dist.parsing.isolation import parse_documents
from dcse_dist.parsing.models import ParserOptions
from dcse_dist.runtime.store.folder import DamagedError, json_bytes
from dcse_dist.runtime.store.lease import Lease

_ATTEMPTS = "work/attempts"
_ALL, _TRIES = "all", 2


def parse_counting_deaths(
    lease: Lease, name: str, documents: Sequence[Document], options: ParserOptions
) -> list[list[Sentence] | Rejected]:
    """`isolation.parse_documents`, for the partition of that name."""
    file = f"{_ATTEMPTS}/{name}.json"
    deaths: dict[str, int] = {}
    with suppress(DamagedError):
        deaths = lease.folder.read_json(file)

    def note(counts: dict[str, int]) -> None:
        lease.check()
        lease.folder.write(file, json_bytes(counts))

    def attempt(key: str, some: Sequence[Document]) -> list[list[Sentence] | Rejected]:
        note(deaths | {key: deaths.get(key, 0) + 1})
        try:
            return parse_documents(some, options)
        except Exception:  # the worker lives to tell of it
            note(deaths)
            raise

    if deaths.get(_ALL, 0) < _TRIES:
        results = attempt(_ALL, documents)
    else:
        results = []
        for number, document in enumerate(documents):
            key = f"{number} {document.location}"
            if deaths.get(key, 0) < _TRIES:
                results += attempt(key, [document])
            else:
                results.append(Rejected(document.location, "its worker died on it twice, perhaps for lack of memory"))
    lease.folder.remove(file)
    return results
