import numpy as np
import pyarrow as pa
import pytest

from dcse_dist.evaluation.splits import TEST_PAIRS, lay_out
from dcse_dist.runtime.executor.executor import Executor
from dcse_dist.runtime.store.ids import to_hex
from dcse_dist.runtime.store.partitions import Store
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.settings import Settings

BOOKS, PAIRS_A_BOOK = 30, 15_000


@pytest.fixture(scope="module")
def books():
    def make(output):
        ids = np.arange(BOOKS * PAIRS_A_BOOK, dtype=np.uint64)
        pairs = pa.table({"pair_id": to_hex(ids), "group_id": to_hex(ids // PAIRS_A_BOOK)})
        output.write_table("pairs/all.parquet", pairs, pairs.schema)
        output.counts["pairs"] = len(pairs)

    store = Store.in_memory()
    return store.folder, [store.make("pair/all", Recipe(), make)]


def held_out_books(books, **settings):
    layouts = [lay_out(*books, Settings(split_seed=seed, **settings), Executor()) for seed in range(12)]
    tested = [sum(part.size for part in layout.test) for layout in layouts]
    assert {layout.training_pairs + size for layout, size in zip(layouts, tested, strict=True)} == {
        BOOKS * PAIRS_A_BOOK
    }
    return [size / PAIRS_A_BOOK for size in tested]


def test_by_default_a_book_is_held_out_where_the_share_alone_would_miss_them_all(books):
    by_share = held_out_books(books, test_share=TEST_PAIRS / (BOOKS * PAIRS_A_BOOK))
    by_default = held_out_books(books)
    assert 0 in by_share and 1 <= min(by_default) <= max(by_default) <= 5
    assert all(ours == theirs for ours, theirs in zip(by_default, by_share, strict=True) if theirs)
