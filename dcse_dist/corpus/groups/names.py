"""Link the chapters of a book, and the articles that tell one story, by the rare names that they share.

A document is known by its commonest names, weighted by tf-idf. It is compared only with a few neighbours among the
documents that have the same pair of leading names, so the work grows with the number of documents.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from dcse_dist.corpus.groups.duplicates import group_labels

NAMES, LEADING = 16, 6
_NEIGHBOURS = 3
_COSINES = (0.9, 0.8, 0.7, 0.6, 0.5)
_MANY_MENTIONS, _ALLOWANCE = 40, 0.1  # chapters, unlike articles on one topic, agree in names but less in their counts
_LARGEST_SHARE, _LARGEST = 0.1, 400  # of a group, in documents
_BLOCK = 2**17  # pairs compared at a time
# The last word of a name that does not start its sentence.
_NAME = re.compile(r"(?<=[a-z,;] )(?:(?:Mrs?|Dr|St)\.? )?(?:[A-Z][a-z]{2,} )*([A-ZÀ-Þ][a-zß-ÿ]{2,})\b")


def name_keys(text: str) -> np.ndarray:
    """uint32[NAMES]: for the commonest names, in order, 24 bits of hash and then 8 of count. Zeros fill it up."""
    found = Counter(_NAME.findall(text)).most_common(NAMES)
    keys = [zlib.crc32(name.encode()) % 2**24 << 8 | min(count, 255) for name, count in found]
    return np.array(keys + [0] * (NAMES - len(keys)), np.uint32)


def name_links(ids: np.ndarray, blocks: Iterable[np.ndarray], part: int, parts: int) -> csr_array:
    """A `part` of the links between the documents of these `ids`, each with 2 less its likeness.

    `blocks` has their `name_keys`, in order. Only the documents that lead with a name of this part are held.
    """
    is_first = np.zeros(len(ids), bool)
    is_first[np.unique(ids, return_index=True)[1]] = True
    frequency, held, places, start = np.zeros(2**24, np.int32), [], [], 0
    for block in blocks:
        block = block * is_first[start : start + len(block), None]
        np.add.at(frequency, block[block > 0] >> 8, 1)
        rows = np.flatnonzero(((block[:, :LEADING] >> 8) % parts == part).any(axis=1) & (block[:, 1] > 0))
        held.append(block[rows])
        places.append(start + rows)
        start += len(block)
    place = np.concatenate(places)
    order = np.argsort(ids[place])
    keys, place, total = np.concatenate(held)[order], place[order], is_first.sum()
    rarity = np.log(total / np.maximum(frequency[keys >> 8], 1), dtype=np.float32) * (frequency[keys >> 8] > 1)
    pairs = _candidates(keys[:, :LEADING] >> 8, part, parts)
    blocks_of_pairs = np.array_split(pairs, 1 + len(pairs) // _BLOCK)
    likeness = np.concatenate([_likeness(keys[block], rarity[block], total) for block in blocks_of_pairs])
    linked = likeness >= _COSINES[-1]
    return spanning(csr_array((2 - likeness[linked], tuple(place[pairs[linked]].T)), shape=(len(ids), len(ids))))


def spanning(links: csr_array) -> csr_array:
    """At most a link a document, which at every likeness connect what all the links do."""
    return csr_array(minimum_spanning_tree(links))


def linked_labels(labels: np.ndarray, links: csr_array, stays: np.ndarray) -> tuple[np.ndarray, int]:
    """`labels` of groups, joined by ever weaker `links` while a group stays small, and how many documents that stopped.

    A larger one would be a topic or a template, or one of so few books that nothing could be attested or held out.
    """
    found, largest = links.tocoo(), min(_LARGEST, _LARGEST_SHARE * stays.sum())
    ends, given = np.column_stack([found.row, found.col]), np.column_stack([np.arange(len(labels)), labels])
    for cosine in _COSINES:
        joined = group_labels(len(labels), [given, ends[2 - found.data >= cosine]])
        labels = np.where(np.bincount(joined, stays)[joined] <= largest, joined, labels)
    return labels, int((stays & (np.bincount(joined)[joined] > np.bincount(labels)[labels])).sum())


def _candidates(leading: np.ndarray, part: int, parts: int) -> np.ndarray:
    """int64[m, 2]: rows that are neighbours among those with some pair of names. A pair goes with its smaller name."""
    one, other = (np.sort(leading, axis=1)[:, side].astype(np.int64) for side in np.triu_indices(LEADING, 1))
    rows, columns = np.nonzero((one > 0) & (one % parts == part))
    shared = one[rows, columns] << 24 | other[rows, columns]
    order = np.argsort(shared, kind="stable")
    rows, shared = rows[order], shared[order]
    steps = range(1, _NEIGHBOURS + 1)
    found = np.concatenate([(rows[:-n] << 32 | rows[n:])[shared[:-n] == shared[n:]] for n in steps])
    return np.column_stack(np.divmod(np.unique(found), 2**32))


def _likeness(keys: np.ndarray, rarity: np.ndarray, total: int) -> np.ndarray:
    """From (pairs, 2, NAMES) arrays: the cosine, or 0 if two of `total` documents may share as much by chance."""
    pair, left, right = np.nonzero((keys[:, 0, :, None] >> 8) == (keys[:, 1, None, :] >> 8))
    weights = np.sqrt(keys & 255) * rarity
    weights /= np.maximum(np.linalg.norm(weights, axis=2, keepdims=True), 1e-9)
    cosine = np.bincount(pair, weights[pair, 0, left] * weights[pair, 1, right], len(keys))
    is_rare = np.bincount(pair, rarity[pair, 0, left], len(keys)) >= 2 * np.log(total)
    return is_rare * (cosine + _ALLOWANCE * ((keys & 255).sum(axis=2).min(axis=1) >= _MANY_MENTIONS))
