"""Matrix products in which a row's result follows from that row alone, to the last bit.

BLAS sums in an order that depends on a row's place in the matrix. A tie between two moves of the parser could
then fall either way with the documents that came before.
"""

import numpy as np
from numpy.typing import NDArray

from dcse_dist.runtime.compiled import compiled

Floats = NDArray[np.float32]


@compiled
def affine(inputs: Floats, weights: Floats, bias: Floats) -> Floats:
    """`inputs @ weights.T + bias`. Weights longer than a row read on into the next rows, which makes a convolution."""
    flat, width, depth = inputs.ravel(), inputs.shape[1], weights.shape[1]
    last = (len(flat) - depth) // width
    output = np.empty((last + 1, len(weights)), np.float32)
    # Four rows by two units at a time, so that eight sums stay in registers. At an edge, the last is done twice.
    for r0 in range(0, last + 1, 4):
        r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)
        x0, x1, x2, x3 = flat[r0 * width :], flat[r1 * width :], flat[r2 * width :], flat[r3 * width :]
        for left in range(0, len(weights), 2):
            right = min(left + 1, len(weights) - 1)
            u, v = weights[left], weights[right]
            u0 = u1 = u2 = u3 = bias[left]
            v0 = v1 = v2 = v3 = bias[right]
            for k in range(depth):
                u0, u1, u2, u3 = u0 + x0[k] * u[k], u1 + x1[k] * u[k], u2 + x2[k] * u[k], u3 + x3[k] * u[k]
                v0, v1, v2, v3 = v0 + x0[k] * v[k], v1 + x1[k] * v[k], v2 + x2[k] * v[k], v3 + x3[k] * v[k]
            output[r0, left], output[r1, left], output[r2, left], output[r3, left] = u0, u1, u2, u3
            output[r0, right], output[r1, right], output[r2, right], output[r3, right] = v0, v1, v2, v3
    return output
