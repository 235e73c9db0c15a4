import sys

import numpy as np
import pytest

COMPILED = ("dcse_dist.model.", "dcse_dist.runtime.compiled")


@pytest.fixture
def interpret(monkeypatch):
    """Returns a function that makes the sampler run as plain Python, with some of its functions replaced.

    Compiled code has its callees built in. This way a test can break one of them, with no switch in the product.
    """

    def switch(**replacements):
        replacements |= {
            "count_bits": lambda mask: int(mask).bit_count(),
            "lowest_bit": lambda mask: (int(mask) & -int(mask)).bit_length() - 1,
        }
        for module in [module for name, module in sys.modules.items() if name.startswith(COMPILED)]:
            for name, value in list(vars(module).items()):
                if name in replacements or hasattr(value, "py_func"):
                    monkeypatch.setattr(module, name, replacements.get(name) or value.py_func)

    with np.errstate(over="ignore"):  # the random number generator wraps around on purpose
        yield switch
