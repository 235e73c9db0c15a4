"""Ids and fingerprints. They come from content, so they are the same in every run and on every machine.

An id is 64 bits. Tables hold it as 16 hex digits, because pandas rounds an integer column that has nulls.
"""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # its fraction, which is the step of SplitMix64


def fingerprint(*parts: Any) -> str:
    return hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=16).hexdigest()


def hash_texts(texts: Iterable[str]) -> np.ndarray:
    digests = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(digests, ">u8").astype(np.uint64)


def scramble(bits: Any) -> Any:
    """SplitMix64's finaliser (Steele et al. 2014), of a uint64 or an array of them."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def mix(ids: np.ndarray, *others: np.ndarray | int) -> np.ndarray:
    """New ids, evenly spread, from `ids` and each of `others` in turn."""
    for other in others:
        ids = scramble(ids * GOLDEN_RATIO + np.asarray(other).astype(np.uint64))
    return ids


def to_hex(ids: np.ndarray) -> pa.Array:
    digits = pa.py_buffer(ids.astype(">u8").tobytes().hex().encode())
    offsets = pa.py_buffer(np.arange(len(ids) + 1, dtype=np.int32) * 16)
    return pa.StringArray.from_buffers(len(ids), offsets, digits)


def from_hex(ids: pa.ChunkedArray) -> np.ndarray:
    packed = ids.combine_chunks().cast(pa.binary(16))
    digits = packed.buffers()[1].to_pybytes()[16 * packed.offset :][: 16 * len(ids)] if len(ids) else b""
    return np.frombuffer(bytes.fromhex(digits.decode()), ">u8").astype(np.uint64)


def actor_ids(rows: pa.Table) -> np.ndarray:
    """From `doc_id` and `chain`."""
    return mix(from_hex(rows["doc_id"]), rows["chain"].to_numpy())
