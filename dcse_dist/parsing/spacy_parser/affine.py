"""Matrix products in which a row's result follows from that row alone, to the last bit.

BLAS sums in an order that depends on a row's place in the matrix. A tie between two moves of the parser could
then fall either way with the documents that came before.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from dcse_dist.runtime.compiled import compiled

Floats = NDArray[np.float32]

# The sums of one tile fill twelve of AVX2's sixteen registers.
ROWS, _COLUMNS = 6, 16


def pack(weights: Any, bias: Any) -> Floats:
    """(output, input) weights as (panel, input + 1, column): in the order of reading, with the bias last."""
    whole = np.pad(np.column_stack([weights, bias]), [(0, -len(weights) % _COLUMNS), (0, 0)])
    return np.ascontiguousarray(whole.reshape(-1, _COLUMNS, whole.shape[1]).swapaxes(1, 2), np.float32)


@compiled
def output_for(rows: int, panels: Floats) -> Floats:
    return np.empty((rows + -rows % ROWS, len(panels) * _COLUMNS), np.float32)


@compiled
def multiply(inputs: Floats, first: int, rows: int, panels: Floats, output: Floats) -> None:
    """Fill `rows` rows of `output`, rounded up to `ROWS`, from those of `inputs` that start at `first`.

    Weights with more inputs than a row has read on into the next rows, which makes a convolution.
    """
    depth, width, padded = panels.shape[1] - 1, inputs.shape[1], rows + -rows % ROWS
    if (first + padded - 1) * width + depth > inputs.size or padded > len(output):
        raise IndexError("the arrays lack spare rows")
    for panel in range(len(panels)):
        for row in range(0, rows, ROWS):
            _tile(inputs, first + row, panels, panel, output, row)  # type: ignore[call-arg]


@intrinsic
def _tile(_typing: Any, inputs: Any, _first: Any, panels: Any, _panel: Any, output: Any, _row: Any) -> Any:
    """`ROWS` rows by one panel. Written in LLVM's vectors, since no compiler keeps such sums in registers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        source, weights, target = (
            context.make_array(signature.args[i])(context, builder, values[i]) for i in (0, 2, 4)
        )
        first, panel, row = values[1::2]
        vector, index = ir.VectorType(ir.FloatType(), _COLUMNS), ir.IntType(64)
        fused = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{_COLUMNS}f32"
        )

        def address(array: Any, line: Any, place: Any) -> Any:
            return builder.gep(
                array.data, [builder.add(builder.mul(line, builder.extract_value(array.shape, 1)), place)]
            )

        def weights_of(step: Any) -> Any:
            place = builder.add(builder.mul(panel, builder.extract_value(weights.shape, 1)), step)
            return builder.load(builder.gep(builder.bitcast(weights.data, vector.as_pointer()), [place]), align=4)

        depth = builder.sub(builder.extract_value(weights.shape, 1), index(1))
        sums = [cgutils.alloca_once_value(builder, weights_of(depth)) for _ in range(ROWS)]
        with cgutils.for_range(builder, depth) as loop:
            factors = weights_of(loop.index)
            for line, total in enumerate(sums):
                value = builder.load(address(source, builder.add(first, index(line)), loop.index))
                spread = builder.insert_element(vector(None), value, index(0))
                spread = builder.shuffle_vector(spread, spread, ir.VectorType(ir.IntType(32), _COLUMNS)(None))
                builder.store(builder.call(fused, [spread, factors, builder.load(total)]), total)
        for line, total in enumerate(sums):
            place = address(target, builder.add(row, index(line)), builder.mul(panel, index(_COLUMNS)))
            builder.store(builder.load(total), builder.bitcast(place, vector.as_pointer()), align=4)

    if all(array.layout == "C" and array.dtype == numba.float32 for array in (inputs, panels, output)):
        return numba.void(inputs, numba.int64, panels, numba.int64, output, numba.int64), generate
    return None


def apply(inputs: Floats, panels: Floats) -> Floats:
    """The product for all rows. Its columns, like the weights' outputs, are rounded up to whole panels."""
    output = output_for(len(inputs), panels)
    multiply(np.pad(inputs, [(0, ROWS), (0, 0)]), 0, len(inputs), panels, output)
    return output[: len(inputs)]
