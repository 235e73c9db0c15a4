"""What each stage asks of a cluster, for a corpus of a given size.

The constants are measured on one machine. docs/sizing.md has the method, and how far it holds.
"""

import math
from dataclasses import dataclass, replace

from dcse_dist.corpus.chunks import KEY_COLUMNS
from dcse_dist.evaluation.splits import shard_count
from dcse_dist.mining.rules.mining import BUCKET_PAIRS
from dcse_dist.mining.scripts.mining import BUCKET_EVENTS
from dcse_dist.mining.shares import bucket_count
from dcse_dist.model.objectives.contrastive.descent import MOST_STEPS
from dcse_dist.model.shards import SHARD_PAIRS
from dcse_dist.parsing.models import ParserOptions
from dcse_dist.pipeline.stages.report import FILES_A_MATCH
from dcse_dist.settings import Settings

CHARACTERS_A_TOKEN = 4.7
_MICRO = 1e-6
_CONTRASTIVE_SWEEPS = 3  # after which it mostly stops


@dataclass(frozen=True)
class Size:
    input_bytes: int
    readers: int  # how many workers can read the input at once
    documents: int
    tokens: int
    unparsed_tokens: int
    partitions: int
    events: int
    pairs: int


@dataclass(frozen=True)
class Work:
    """Steps that are alike. The amounts are those of all of them together."""

    steps: int
    items: int  # of one step: no more workers than this can help
    cpu: float  # seconds
    file_bytes: float
    file_operations: float
    serial: float = 0  # seconds in which one process works and the others wait
    is_sum: bool = False  # the items are added in a tree; otherwise each is a task


def work_of(size: Size, settings: Settings) -> dict[str, list[Work]]:
    tokens, partitions, bands = size.tokens, size.partitions, len(KEY_COLUMNS)
    parser = ParserOptions(settings.parser, settings.coreference).needs
    parsing = size.unparsed_tokens / parser.tokens_a_second + 2 * _MICRO * tokens
    parses = max(partitions, int(CHARACTERS_A_TOKEN * size.unparsed_tokens / parser.partition_characters))
    hashing, grouping = size.input_bytes / 500e6, 2 * _MICRO * size.documents
    return {
        "read": [
            Work(1, size.readers, 3 * _MICRO * tokens, size.input_bytes + 2 * tokens, 4 * partitions, hashing),
            Work(1, bands, grouping * bands / 10, 8 * bands * size.documents, bands * size.readers, grouping, True),
            Work(1, partitions, 0.4 * _MICRO * tokens, 14 * tokens, 12 * partitions, is_sum=True),
        ],
        "parse": [Work(1, parses, parsing, 10 * tokens, 13 * parses, 10 * bool(size.unparsed_tokens))],
        "pair": [Work(1, partitions, 14 * _MICRO * tokens, 30 * tokens, 20 * partitions)],
        "fit": _fit(replace(size, pairs=_training_pairs(size, settings)), settings),
        "evaluate": _evaluate(size, settings),
        "report": _report(size),
    }


def disk_of(size: Size, settings: Settings) -> dict[str, float]:
    """The bytes that each stage leaves in the run folder, with its work/."""
    fitted = (470 if settings.objective == "contrastive" else 290) * _training_pairs(size, settings)
    return {
        "read": 3.8 * size.tokens,
        "parse": 7.5 * size.tokens,
        "pair": 62 * size.events + 100 * size.pairs,
        "fit": 30e6 + 200e6 * _vocabulary(size) + fitted,
        "evaluate": 90 * size.pairs,
        "report": 470 * size.pairs + 38 * size.events,
    }


def memory_of(size: Size, settings: Settings, parses: bool) -> tuple[float, float]:
    """The peak in bytes of the coordinator, with the scheduler, and of a worker."""
    parser = ParserOptions(settings.parser, settings.coreference).needs.gibibytes * 2**30
    return 1.5e9 + 20e3 * size.partitions, max(1.4e9 + 100 * size.documents, parser * parses)


def _training_pairs(size: Size, settings: Settings) -> int:
    return min(size.pairs, settings.train_pairs or size.pairs)


def _vocabulary(size: Size) -> float:
    """Beside that of a million pairs. Tables of words, and what a single process does, grow with the distinct words."""
    return math.sqrt(size.pairs / 1e6)


def _fit(size: Size, settings: Settings) -> list[Work]:
    pairs, shards, vocabulary = size.pairs, shard_count(size.pairs), _vocabulary(size)
    kernel = 1 if settings.kernel == "cosine" else 3
    operations = 4 * size.partitions + 18 * shards
    preparing = Work(3, shards, 13 * _MICRO * pairs, 730 * pairs, operations, 3 * vocabulary, True)
    if settings.objective != "contrastive":
        halves, width = 2 * settings.sweeps, 1 if settings.sampler == "serial" else shards
        visits = halves * pairs
        cpu = 3.7 * kernel * _MICRO * visits
        return [preparing, Work(halves, width, cpu, 160 * visits, 9 * halves * shards, 0.15 * halves, True)]
    sweeps, lessons = min(settings.sweeps, _CONTRASTIVE_SWEEPS), math.ceil(pairs / SHARD_PAIRS)
    steps, visits, width = MOST_STEPS * sweeps, sweeps * pairs, max(math.ceil(lessons / MOST_STEPS), 2)
    return [
        preparing,
        Work(4, max(shards, 2), 26 * _MICRO * pairs, 1900 * pairs, 42 * lessons, vocabulary, True),
        Work(steps, width, 13 * kernel * _MICRO * visits, 300 * visits, 3 * sweeps * lessons, 0.1 * steps, True),
    ]


def _evaluate(size: Size, settings: Settings) -> list[Work]:
    """The test pairs are bounded, and so is the time for them."""
    pairs, shards, tested = size.pairs, shard_count(size.pairs), min(size.pairs / 100_000, 1)
    return [
        Work(1, shards, 23 * _MICRO * pairs, 390 * pairs, 4 * size.partitions + 14 * shards),
        Work(4, size.partitions, 2 * _MICRO * pairs + 8 * tested, 80 * pairs, 7 * size.partitions, 5 * tested, True),
    ]


def _report(size: Size) -> list[Work]:
    pairs, events, partitions = size.pairs, size.events, size.partitions
    rules, scripts = bucket_count(pairs, BUCKET_PAIRS), bucket_count(events, BUCKET_EVENTS)
    # An exchange of n buckets reads 2 n sqrt(n) pieces.
    rule_operations = 100 * rules + 10 * rules**1.5 + 10 * partitions
    return [
        Work(17, rules, 28 * _MICRO * pairs, 2600 * pairs, rule_operations, 4 * _vocabulary(size)),
        Work(9, scripts, 9 * _MICRO * events, 200 * events, 4 * scripts**1.5 + 8 * partitions, 3 * _vocabulary(size)),
        Work(1, math.ceil(partitions / FILES_A_MATCH), 4.5 * _MICRO * pairs, 100 * pairs, 7 * partitions),
        Work(2, partitions, 10 * _MICRO * pairs, 300 * pairs, 24 * partitions, 4 * _vocabulary(size), True),
    ]
