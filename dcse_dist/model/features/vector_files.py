"""Reading word vectors from where people keep them. gensim and spaCy are imported only when needed."""

import array
import bz2
import codecs
import contextlib
import gzip
import io
import itertools
import lzma
import re
import shutil
import struct
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dcse_dist.errors import DcseError, InputError

# Magic number, the suffix by which gensim knows the compression, and the opener.
_COMPRESSIONS: list[tuple[bytes, str, Callable[..., Any]]] = [
    (b"\x1f\x8b", ".gz", gzip.open),
    (b"BZh", ".bz2", bz2.open),
    (b"\xfd7zXZ\x00", ".xz", lzma.open),
    (b"", ".bin", open),
]
_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_FASTTEXT_SHAPE = struct.Struct("<8x i 28x i 24x i")  # of its header: dimension, buckets, words
_REFUSED = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): (
        "it is a pickle, and loading one can run any code. If you trust it, load it in gensim and "
        "write it out with `save_word2vec_format`"
    ),
    (b"PK\x03\x04",): "it is a zip archive. Unpack it and pass one of its files",
}
_HEADER = re.compile(rb"\s*(\d+)[ \t]+(\d+)[ \t\r]*\n")
_SAMPLE_BYTES = 2**20


class VectorTable(NamedTuple):
    words: list[str]  # of a word that occurs twice, the first counts
    rows: np.ndarray  # (words,) int64; in spaCy's models several words share a row
    matrix: np.ndarray  # (rows, dimension)


def read_file(path: Path) -> VectorTable:
    """Read word2vec (binary or text), GloVe or fastText (.bin or .vec), whatever the file is called."""
    try:
        with path.open("rb") as file:
            magic = file.read(8)
        suffix, opener = next(entry[1:] for entry in _COMPRESSIONS if magic.startswith(entry[0]))
        with opener(path, "rb") as file:
            sample = file.read(_SAMPLE_BYTES).removeprefix(codecs.BOM_UTF8)
        for magics, reason in _REFUSED.items():
            if sample.startswith(magics):
                raise ValueError(reason)
        if sample.startswith(_FASTTEXT_MAGIC):
            return _read_fasttext_binary(path, opener)
        header = _HEADER.match(sample)
        if header and not _is_text(sample[header.end() :], int(header[2])):
            return _read_word2vec_binary(path, suffix)
        with opener(path, "rb") as file:
            return _read_text(file)
    except (OSError, EOFError, ValueError, MemoryError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path}: cannot read the vectors: {str(error).rstrip('.')}.") from error


def read_spacy_model(folder: Path, name: str) -> VectorTable:
    from spacy.vocab import Vocab

    vocab = Vocab().from_disk(folder / "vocab")
    row_of = vocab.vectors.key2row
    if not row_of:
        raise InputError(f"The spaCy model {name} has no table of word vectors. en_core_web_lg has one.")
    keys = sorted(key for key in row_of if key in vocab.strings)
    rows = np.array([row_of[key] for key in keys], dtype=np.int64)
    return VectorTable([vocab.strings[key] for key in keys], rows, np.asarray(vocab.vectors.data))


def read_gensim_data(name: str, log: Callable[[str], None]) -> VectorTable:
    import gensim.downloader

    try:
        models = gensim.downloader.info()["models"]
        if name not in models:
            raise InputError(f"gensim-data has no vectors {name!r}. It has: {', '.join(sorted(models))}.")
        log(f"Fetching {name} from gensim-data (about {models[name]['file_size'] / 1e6:,.0f} MB, once)")
        # gensim draws its progress bar on standard output, which is for results.
        with contextlib.redirect_stdout(sys.stderr):
            # Only the path: gensim would load the file by running a script that it downloads with it.
            path = gensim.downloader.load(name, return_path=True)
    except InputError:
        raise
    except Exception as error:  # a bad checksum is a bare Exception
        raise DcseError(
            f"Could not download {name} from gensim-data: {error}. "
            "Get the file another way and pass its path to `--vectors`."
        ) from error
    return read_file(Path(path))


def _is_text(sample: bytes, dimension: int) -> bool:
    """Whether what follows a word2vec header is lines of numbers and not packed floats."""
    return any(_count_numbers(line) >= min(dimension, 8) for line in sample.split(b"\n", 3)[:3])


def _count_numbers(line: bytes) -> int:
    """How many numbers end the line, after at least one field for the word."""
    count = 0
    with contextlib.suppress(ValueError):
        for field in reversed(line.split()[1:]):
            float(field)
            count += 1
    return count


def _read_text(file: io.BufferedIOBase) -> VectorTable:
    """Not gensim's reader: that ends a word at its first space, and so stops on GloVe's ". . ."."""
    lines: Iterator[tuple[int, bytes]] = (
        (number, line.removeprefix(codecs.BOM_UTF8) if number == 1 else line)
        for number, line in enumerate(file, 1)
        if not line.isspace()
    )
    opening = list(itertools.islice(lines, 20))
    header = _HEADER.fullmatch(opening[0][1]) if opening else None
    if header:
        del opening[0]
    counts = [_count_numbers(line) for _, line in opening]
    # The commonest count, since a word such as "route 66" adds one.
    dimension = int(header[2]) if header else max(sorted(counts), key=counts.count, default=0)
    if dimension == 0:
        raise ValueError("it is in none of the formats of word2vec, GloVe and fastText")

    words, values = [], array.array("f")
    for number, line in itertools.chain(opening, lines):
        fields = line.rsplit(None, dimension)
        if len(fields) == dimension and line[:1].isspace():  # the word is itself white space
            fields.insert(0, b" ")
        try:
            values.extend(map(float, fields[1:]))
            if len(fields) <= dimension:
                raise ValueError
        except ValueError:
            raise ValueError(f"line {number} is not a word and {dimension} numbers") from None
        words.append(fields[0].decode(errors="replace"))
    if header and len(words) < int(header[1]):
        raise ValueError(f"it ends after {len(words):,} of the {int(header[1]):,} words that it announces")
    return _one_row_a_word(words, np.frombuffer(values, dtype=np.float32).reshape(-1, dimension))


def _read_word2vec_binary(path: Path, suffix: str) -> VectorTable:
    from gensim.models import KeyedVectors

    with _linked(path, suffix) as link:
        vectors = KeyedVectors.load_word2vec_format(link, binary=True, unicode_errors="replace")
    # gensim leaves a row without a word for each word that it met twice.
    words = [word or "" for word in vectors.index_to_key]
    return _one_row_a_word(words, vectors.vectors[: len(words)])


def _read_fasttext_binary(path: Path, opener: Callable[..., Any]) -> VectorTable:
    from gensim.models.fasttext import load_facebook_vectors

    with tempfile.NamedTemporaryFile() as unpacked:
        if opener is not open:  # gensim reads the matrix from the descriptor, past any decompression
            with opener(path, "rb") as file:
                shutil.copyfileobj(file, unpacked)
            unpacked.flush()
            path = Path(unpacked.name)
        try:
            _check_fasttext_size(path)
            with _linked(path, ".bin") as link:
                vectors = load_facebook_vectors(link)
        except NotImplementedError as error:
            raise ValueError(str(error)) from error
        except (AssertionError, struct.error) as error:
            raise ValueError("it is cut short or damaged") from error
    return _one_row_a_word(vectors.index_to_key, vectors.vectors)


def _check_fasttext_size(path: Path) -> None:
    """gensim never returns from a file that ends among its words."""
    with path.open("rb") as file:
        dimension, buckets, words = _FASTTEXT_SHAPE.unpack(file.read(_FASTTEXT_SHAPE.size))
    if path.stat().st_size < 4 * dimension * (buckets + words):
        raise ValueError("it is cut short, or is a quantised model")


@contextlib.contextmanager
def _linked(path: Path, suffix: str) -> Iterator[str]:
    """gensim goes by a file's suffix, so it is given a name that is true to the content."""
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder, f"vectors{suffix}")
        link.symlink_to(path.resolve())
        yield str(link)


def _one_row_a_word(words: list[str], matrix: np.ndarray) -> VectorTable:
    return VectorTable(words, np.arange(len(words), dtype=np.int64), matrix)
