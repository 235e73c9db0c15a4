"""The numba decorator, and the machine instructions that the compiled code needs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from dcse_dist.runtime.store.ids import GOLDEN_RATIO, scramble

# Sums may be reordered, so that loops vectorize; infinities keep their meaning.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz", "arcp"}}
_INLINE: dict[str, Any] = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}

ZERO, ONE = np.uint64(0), np.uint64(1)


def compiled(function: Callable[..., Any]) -> Any:
    return _cached(partial(numba.njit, **_OPTIONS), function)


def callback(signature: str, function: Callable[..., Any]) -> Any:
    """A function that compiled code takes as an argument, and need not be compiled again for. It makes no array."""
    options: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
    return _cached(partial(numba.cfunc, signature, **options), function)


def _cached(compiler: Callable[..., Any], function: Callable[..., Any]) -> Any:
    """Keeps the machine code on disk if there is a place to write it."""
    try:
        return compiler(cache=True)(function)
    except RuntimeError:
        return compiler()(function)


def inlined(function: Callable[..., Any]) -> Any:
    """For the small functions inside compiled loops, where a call would cost more than the work."""
    return numba.njit(**_INLINE)(function)


def borrowing(function: Callable[..., Any]) -> Any:
    """For a function that makes no array. It counts no references to those that it is given, which costs atomics."""
    options: dict[str, Any] = _OPTIONS | {"_nrt": False, "no_cfunc_wrapper": True}
    return numba.njit(**options)(function)


@intrinsic
def _count_bits(_context: Any, _mask: Any) -> Any:
    return numba.int64(numba.uint64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@intrinsic
def _lowest_bit(_context: Any, _mask: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(numba.boolean, False))

    return numba.int64(numba.uint64), generate


count_bits: Callable[[Any], int] = _count_bits  # type: ignore[assignment]
lowest_bit: Callable[[Any], int] = _lowest_bit  # type: ignore[assignment]


@inlined
def bit(node: int) -> np.uint64:
    return ONE << np.uint64(node)


_scramble = inlined(scramble)


@inlined
def draw(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """SplitMix64: the next state, and 64 random bits."""
    state = np.uint64(state) + GOLDEN_RATIO
    return state, _scramble(state)


@inlined
def exp32(x: np.float32) -> np.float32:
    """exp(x) for x <= 0, to float32 precision. Unlike the C library's, it vectorizes."""
    x = max(x, np.float32(-80))
    whole = np.floor(x * np.float32(1.4426950408889634) + np.float32(0.5))
    r = x - whole * np.float32(0.6931471805599453)
    series = np.float32(1 / 120) + r * np.float32(1 / 720)
    series = np.float32(1 / 6) + r * (np.float32(1 / 24) + r * series)
    series = np.float32(1) + r * (np.float32(1) + r * (np.float32(0.5) + r * series))
    return series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)
