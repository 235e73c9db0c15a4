import bz2
import gzip
import json
import lzma
import random
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dcse_dist.corpus import sampling
from dcse_dist.corpus.inputs import InputFile
from dcse_dist.corpus.read import ReadOptions
from dcse_dist.corpus.sampling import sample_inputs

DOCUMENTS, WORDS = 6000, 100


@pytest.fixture(scope="module")
def texts():
    """Every tenth word is `she`."""
    rng = random.Random(0)
    vocabulary = ["".join(rng.choices("abcdfgiklmnopru", k=5)) for _ in range(5000)]
    return [" ".join(rng.choice(vocabulary) if n % 10 else "she" for n in range(WORDS)) for _ in range(DOCUMENTS)]


def jsonl(texts):
    return "".join(json.dumps({"text": text}) + "\n" for text in texts).encode()


def sgml(texts):
    documents = (
        f'<DOC id="A_{n}" type="story">\n<TEXT>\n<P>\n{t}\n</P>\n</TEXT>\n</DOC>\n' for n, t in enumerate(texts)
    )
    return "".join(documents).encode()


def as_zip(path, texts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, text in enumerate(texts):
            archive.writestr(f"{number:05}.txt", text)


def as_tar(path, texts):
    (inner := path.with_name("inner.jsonl")).write_bytes(jsonl(texts))
    with tarfile.open(path, "w:gz") as archive:
        archive.add(inner, inner.name)


WRITERS = {
    "a.jsonl": lambda path, texts: path.write_bytes(jsonl(texts)),
    "a.jsonl.gz": lambda path, texts: path.write_bytes(gzip.compress(jsonl(texts), 1)),
    "a.jsonl.xz": lambda path, texts: path.write_bytes(lzma.compress(jsonl(texts), preset=0)),
    "a.jsonl.bz2": lambda path, texts: path.write_bytes(bz2.compress(jsonl(texts), 1)),
    "a.csv": lambda path, texts: path.write_text("id,text\n" + "".join(f"{n},{t}\n" for n, t in enumerate(texts))),
    "a.json": lambda path, texts: path.write_text(json.dumps([{"text": text} for text in texts])),
    "apw_eng_199411.gz": lambda path, texts: path.write_bytes(gzip.compress(sgml(texts), 1)),
    "a.parquet": lambda path, texts: pq.write_table(pa.table({"text": texts}), path),
    "a.zip": as_zip,
    "a.tar.gz": as_tar,
}


def sample(*paths):
    return sample_inputs([InputFile(str(path), path.stat().st_size, "", "") for path in paths], ReadOptions())


@pytest.fixture
def records_read(monkeypatch):
    """With a sample of a third of `texts`."""
    read, real = [], sampling.read_opened
    monkeypatch.setattr(sampling, "_CHARACTERS", 1_200_000)
    monkeypatch.setattr(sampling, "read_opened", lambda *given: (read.append(item) or item for item in real(*given)))
    return read


@pytest.mark.parametrize("name", WRITERS)
def test_a_large_file_is_judged_from_its_beginning(name, texts, tmp_path, records_read):
    WRITERS[name](tmp_path / name, texts)
    words = DOCUMENTS * WORDS
    expected = {"documents": DOCUMENTS, "words": words, "unparsed words": words}
    assert sample(tmp_path / name) == pytest.approx(expected, rel=0.2)
    assert len(records_read) < DOCUMENTS / 2


def test_small_files_are_counted_exactly(texts, tmp_path):
    (tmp_path / "a.jsonl").write_bytes(jsonl(texts[:7]))
    (tmp_path / "b.txt").write_text("He left. Then THEY came, and the shed fell.")
    (tmp_path / "empty.txt").touch()
    assert sample(*tmp_path.iterdir()) == {"documents": 8, "words": 709, "unparsed words": 709}


def test_of_many_uneven_files_only_some_are_opened(texts, tmp_path, records_read):
    for number in range(300):
        (tmp_path / f"{number}.txt").write_text(texts[number])
    (tmp_path / "large.jsonl").write_bytes(jsonl(texts[300:400]))
    assert sample(*sorted(tmp_path.iterdir()))["words"] == pytest.approx(400 * WORDS, rel=0.05)
    assert len(records_read) < 140
