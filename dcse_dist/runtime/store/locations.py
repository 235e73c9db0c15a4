"""Paths and URLs: opening them through fsspec, and what goes wrong with that, in the user's words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import fsspec

from dcse_dist.errors import DcseError, InputError

# user@host; key:secret@host, where the secret may hold a slash; a signed query.
_CREDENTIALS = re.compile(
    r"://[^/]*@|://[^/:\[]*:(?!\d+/)[^@]*@|://.*[?&][\w-]*(sig|signature|credential|token|key|secret|password)=",
    re.IGNORECASE,
)


def open_location(location: str) -> tuple[fsspec.AbstractFileSystem, str]:
    """Locations are written to run.json and to logs, so one that holds credentials is refused."""
    if _CREDENTIALS.search(location):
        raise InputError("a location must not hold credentials; give them in the environment or fsspec's config")
    try:
        return fsspec.url_to_fs(location, **({"use_listings_cache": False} if "://" in location else {}))
    except ImportError as error:
        raise InputError(f"{location}: {error}. For S3, install this package's extra [s3].") from None
    except ValueError as error:
        raise InputError(f"{location}: {error}") from None


@contextmanager
def storage_errors(action: str, location: str) -> Iterator[None]:
    """Turn a storage back end's exceptions, which have no common base, into one for the user."""
    try:
        yield
    except (DcseError, MemoryError):
        raise
    except Exception as error:
        cause = str(getattr(error, "strerror", None) or error).rstrip(".") or type(error).__name__
        raise DcseError(
            f"cannot {action} {location}: {cause}. Finished work is kept: mend that, then run the same command again."
        ) from None
