"""Coverage-guided fuzzing: any bytes give sound documents, rejects or an InputError.

pip install atheris
python -m tests.corpus.fuzz_readers -max_total_time=120
"""

import io
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

SUFFIXES = ["", ".sgml", ".xml", ".json", ".conllu", ".csv", ".tsv", ".jsonl", ".txt"]


def check_bytes(data):
    """The first byte chooses the file's suffix; the rest is its content."""
    import fsspec
    import pyarrow.parquet as pq

    from dcse_dist.corpus.read import ReadOptions, read_file
    from dcse_dist.corpus.tables.pair_table import read_pair_table
    from dcse_dist.errors import InputError
    from tests.corpus.samples import check_item

    path = "memory://fuzz/input" + SUFFIXES[sum(data[:1]) % len(SUFFIXES)]
    fsspec.filesystem("memory").pipe(path, data[1:])
    for options in (ReadOptions(), ReadOptions(pair_columns=("x", "y"))):
        with suppress(InputError):
            for item in read_file(path, options):
                check_item(item)
    with suppress(InputError):
        table, rows = read_pair_table(path, ("x", "y"))
        assert table.num_rows == len(rows)
        pq.write_table(table, io.BytesIO())


def seeds():
    from tests.corpus.samples import FILES

    return [bytes([SUFFIXES.index(Path(name).suffix)]) + text.encode() for name, text in FILES.items()]


def main():
    import atheris

    # The readers must first be imported here, which is why this module imports them late.
    with atheris.instrument_imports(include=["dcse_dist"]):
        examples = seeds()
    with tempfile.TemporaryDirectory() as folder:
        for number, seed in enumerate(examples):
            Path(folder, str(number)).write_bytes(seed)
        atheris.Setup([*sys.argv, "-timeout=5", folder], check_bytes)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
