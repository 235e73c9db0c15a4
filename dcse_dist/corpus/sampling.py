"""How much text the input files hold, judged from the beginnings of a few."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow.parquet as pq

from dcse_dist.corpus.document import Document
from dcse_dist.corpus.inputs import InputFile
from dcse_dist.corpus.read import ReadOptions, read_opened
from dcse_dist.corpus.streams import open_file

_CHARACTERS, _MOST_FILES = 8_000_000, 32  # of the whole sample
_LEAST_RECORDS = 20  # of a file that is not read to its end
COUNTS = ("documents", "words", "unparsed words")


def sample_inputs(files: Sequence[InputFile], options: ReadOptions) -> dict[str, float]:
    """The `COUNTS` of all files together. Among many, each sampled file stands for an equal share of the bytes."""
    sizes = np.array([file.size for file in files])
    weights: dict[int, float] = dict.fromkeys(range(len(files)), 1.0)
    if len(files) > _MOST_FILES and (share := sizes.sum() / _MOST_FILES):
        drawn = Counter(np.searchsorted(sizes.cumsum(), (np.arange(_MOST_FILES) + 0.5) * share).tolist())
        weights = {number: times * share / sizes[number] for number, times in drawn.items()}
    found = (weight * _count(files[number], options, _CHARACTERS // len(weights)) for number, weight in weights.items())
    return dict(zip(COUNTS, sum(found, np.zeros(len(COUNTS))).tolist(), strict=True))


def _count(file: InputFile, options: ReadOptions, characters: int) -> np.ndarray:
    """Readers read ahead. So the counts are set against the place in the file just as that place is left behind."""
    counts, scaled, seen, place = np.zeros(len(COUNTS)), None, 0, 0
    with open_file(file.path) as opened:
        is_parquet = opened.read(4) == b"PAR1"
        opened.seek(0)
        for records, item in enumerate(read_opened(file.path, opened, options)):
            if (now := opened.tell()) > place > 0:
                scaled = counts * file.size / place
            place = now
            if records >= _LEAST_RECORDS and max(seen, place) > characters:
                if is_parquet and seen > characters:
                    return np.asarray(counts * pq.read_metadata(opened).num_rows / records)
                if scaled is not None and not is_parquet:
                    return scaled
                if seen > _CHARACTERS:  # a reader that does not go through its file in order: a character a byte
                    return counts * max(file.size / seen, 1)
            if isinstance(item, Document):
                words, seen = len(item.text.split()), seen + len(item.text)
                counts = np.add(counts, [1, words, words * (item.sentences is None)])
    return counts
