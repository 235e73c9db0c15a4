import cloudpickle
import pytest

from dcse_dist.model.items import kind_of
from dcse_dist.settings import ITEMS


@pytest.mark.parametrize("name", ITEMS)
def test_a_kind_reaches_a_worker_with_its_moves(name):
    kind = kind_of(name)
    assert cloudpickle.loads(cloudpickle.dumps(kind)).propose is kind.propose
