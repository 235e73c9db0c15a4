import bz2
import gzip
import lzma
import os
import pickle
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest

from dcse_dist.errors import DcseError, InputError
from dcse_dist.model.features.vectors import find_vectors, load_vectors

WORDS = [b"horse", b"Paris", b"apple", b"Apple", "café".encode(), b"caf\xc3", b"nothing", b"broken", b"horse"]
MATRIX = np.random.default_rng(0).integers(-64, 64, (len(WORDS), 10)).astype("<f4") / 8
MATRIX[6] = 0
MATRIX[7, 2] = np.nan
HEADER = b"%d %d\n" % MATRIX.shape


def lines(words=WORDS, end=b"\n"):
    rows = zip(words, MATRIX, strict=False)
    return b"".join(word + b" " + " ".join(map(str, row)).encode() + end for word, row in rows)


def packed(end):
    return HEADER + b"".join(word + b" " + row.tobytes() + end for word, row in zip(WORDS, MATRIX, strict=True))


FILES = {
    "word2vec": packed(b"\n"),
    "word2vec without line ends": packed(b""),
    "word2vec gzip": gzip.compress(packed(b"\n")),
    "word2vec xz": lzma.compress(packed(b"\n")),
    "word2vec text": HEADER + lines(),
    "fasttext vec": HEADER + lines(end=b" \n"),
    "glove": lines(),
    "glove bzip2": bz2.compress(lines()),
    "glove from windows": b"\xef\xbb\xbf" + lines(end=b"\r\n") + b"\r\n",
}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DCSE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def load(tmp_path):
    def write_and_load(content, name="vectors.gz"):  # a suffix that is mostly false
        (tmp_path / name).write_bytes(content)
        return load_vectors(str(tmp_path / name), print)

    return write_and_load


def look_up(vectors, *words):
    rows = vectors.rows(pa.array(words))
    assert rows.min() >= 0
    return vectors.matrix[rows]


@pytest.mark.parametrize("form", FILES)
def test_every_format_gives_the_same_vectors(load, form):
    vectors = load(FILES[form])
    found = look_up(vectors, "HORSE", "paris", "apple", "Apple", "APPLE", "café")
    np.testing.assert_array_equal(found, MATRIX[[0, 1, 2, 3, 2, 4]])
    assert vectors.rows(pa.array(["nothing", "broken", "absent", None])).tolist() == [-1] * 4
    assert vectors.rows(pa.array([], pa.string())).dtype == np.int64
    assert (vectors.dimension, vectors.matrix.dtype, type(vectors.matrix)) == (10, np.float32, np.memmap)


@pytest.mark.parametrize("header", [b"", b"5 10\n"])
def test_words_may_hold_spaces(load, header):
    vectors = load(header + lines([b"route 66", b". . .", b" ", b"horse", b"7"]))
    np.testing.assert_array_equal(look_up(vectors, "route 66", ". . .", "horse", "7"), MATRIX[[0, 1, 3, 4]])


def test_fasttext_binary(load, tmp_path):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText([["the", "horse", "ran"]] * 5, vector_size=8, min_count=1, bucket=50, workers=1)
    save_facebook_model(model, str(tmp_path / "model.bin"))
    content = (tmp_path / "model.bin").read_bytes()
    np.testing.assert_allclose(look_up(load(gzip.compress(content)), "horse")[0], model.wv["horse"], atol=1e-7)
    assert load(content).identity == load(bz2.compress(content)).identity
    for length in (20, 95, 200):
        with pytest.raises(InputError, match="cannot read the vectors"):
            load(content[:length])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "none of the formats"),
        (b"Once upon a time\nthere was a king.\n", "none of the formats"),
        (pickle.dumps({"horse": [1.0]}), "pickle"),
        (b"PK\x03\x04", "zip archive"),
        (lines() + b"pony 1 2\n", "line 10 is not a word and 10 numbers"),
        (HEADER + lines(WORDS[:4]), "ends after 4 of the 9"),
        (packed(b"\n")[:-20], "end of input"),
        (gzip.compress(lines())[:-20], "ended before"),
        (b"horse 0 0\n", "no word vectors"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(load, content, message):
    with pytest.raises(InputError, match=f"vectors.gz.*{message}"):
        load(content)


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(InputError, match="word2vec, GloVe or fastText"):
        load_vectors("no/such/file.bin", print)


def test_identity_goes_by_content(load):
    plain = load(lines(), "glove.txt").identity
    assert plain == {"name": "glove.txt", "checksum": load(gzip.compress(lines())).identity["checksum"]}
    assert load(lines(WORDS[::-1]), "glove.txt").identity != plain


def test_a_large_file_changed_in_place_is_converted_again(load, tmp_path):
    padding = b" " * 2**23
    load(lines() + padding)
    path = tmp_path / "vectors.gz"
    before = path.stat()
    path.write_bytes(lines().replace(b"Paris", b"Tokyo") + padding)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    np.testing.assert_array_equal(look_up(load_vectors(str(path), print), "Tokyo"), MATRIX[[1]])


def test_vectors_are_found_again_without_their_file(load, tmp_path):
    identity = load(lines(), "glove.txt").identity
    (tmp_path / "glove.txt").unlink()
    assert find_vectors(identity, print).identity == identity
    with pytest.raises(InputError, match=r"glove\.txt.*--vectors"):
        find_vectors(identity | {"checksum": "0" * 64}, print)


def test_a_damaged_conversion_is_named(load, tmp_path):
    load(lines())
    next(tmp_path.glob("cache/vectors/*/words.parquet")).write_bytes(b"")
    with pytest.raises(DcseError, match="Delete that folder"):
        load(lines())


def test_a_spacy_model_is_found_by_name_and_later_loads_import_no_reader(load, tmp_path, monkeypatch):
    from spacy.vocab import Vocab

    vocab = Vocab()
    vocab.set_vector("horse", MATRIX[0])
    vocab.vectors.add(vocab.strings.add("steed"), row=0)
    model = tmp_path / "en_tiny" / "en_tiny-1.0"
    model.mkdir(parents=True)
    (model / "config.cfg").touch()
    vocab.to_disk(model / "vocab")
    monkeypatch.syspath_prepend(tmp_path)

    vectors = load_vectors("en_tiny", print)
    np.testing.assert_array_equal(look_up(vectors, "horse", "steed"), MATRIX[[0, 0]])
    monkeypatch.setenv("DCSE_CACHE", str(tmp_path / "another"))
    assert find_vectors(vectors.identity, print).identity == vectors.identity
    with pytest.raises(InputError, match="differ"):
        find_vectors({"name": "en_tiny", "checksum": "0" * 64}, print)

    load(packed(b"\n"), "w2v.bin")
    program = (
        "import sys; sys.modules.update(spacy=None, gensim=None); "
        "from dcse_dist.model.features.vectors import load_vectors as load; "
        "load('en_tiny', exit); load('w2v.bin', exit)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_gensim_data_is_downloaded_once(tmp_path, monkeypatch):
    name, said = "word2vec-google-news-300", []
    (tmp_path / "download.gz").write_bytes(FILES["word2vec gzip"])
    monkeypatch.setattr("gensim.downloader.info", lambda: {"models": {name: {"file_size": 1.7e9}}})
    monkeypatch.setattr("gensim.downloader.load", lambda name, return_path: str(tmp_path / "download.gz"))
    np.testing.assert_array_equal(look_up(load_vectors(name, said.append), "horse"), MATRIX[[0]])
    assert "1,700 MB" in said[-1]
    assert load_vectors(name, pytest.fail).identity["name"] == name
    with pytest.raises(InputError, match=f"It has: {name}"):
        load_vectors("word2vec-google-news-301", print)
