"""Where a chart's lines, bars and ticks lie. The templates write them as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dcse_dist.evaluation.auc import roc_curve

# In SVG units. A chart is about as wide as a phone, so its text is legible there without a second layout.
WIDTH, LEFT, RIGHT, TOP, BELOW = 340, 52, 328, 10, 38
_ROC_POINTS = 120


@dataclass(frozen=True)
class Axis:
    values: Sequence[float]  # of the ticks; the first and the last are its ends
    start: float
    end: float
    style: str = ".4g"

    @classmethod
    def over(cls, low: float, high: float, start: float, end: float, style: str = ".4g") -> "Axis":
        """With three to six ticks on round numbers; on whole ones if `style` is for integers."""
        high = high if high > low else low + (abs(low) or 1)
        power = 10.0 ** math.floor(math.log10((high - low) / 4))
        step = next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= 5)
        step = max(step, 1) if style == ".0f" else step
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        return cls([number * step for number in range(first, max(last, first + 1) + 1)], start, end, style)

    def place(self, value: float) -> float:
        share = (value - self.values[0]) / (self.values[-1] - self.values[0])
        return round(float(self.start + share * (self.end - self.start)), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        return [(self.place(value), format(value, self.style)) for value in self.values]


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    lines: Mapping[str, Sequence[tuple[float, float]]]  # by name, in SVG units

    @classmethod
    def of(cls, x: Axis, y: Axis, lines: Mapping[str, tuple[Sequence[float], Sequence[float]]]) -> "Chart":
        placed = {name: list(zip(map(x.place, xs), map(y.place, ys), strict=True)) for name, (xs, ys) in lines.items()}
        return cls(x, y, placed)

    @property
    def box(self) -> str:
        return f"0 0 {WIDTH} {self.y.start + BELOW}"


def roc_chart(positives: Mapping[str, np.ndarray], negatives: Mapping[str, np.ndarray]) -> Chart:
    """A curve a method, thinned to points that lie evenly along it."""
    lines = {}
    for method in positives:
        false, true = roc_curve(positives[method], negatives[method])
        along = np.linspace(0, 2, _ROC_POINTS)
        lines[method] = (np.interp(along, false + true, false).tolist(), np.interp(along, false + true, true).tolist())
    return Chart.of(Axis.over(0, 1, LEFT, RIGHT), Axis.over(0, 1, TOP + RIGHT - LEFT, TOP), lines)


def series_chart(steps: Sequence[float], values: Sequence[float], style: str, height: int = 130) -> Chart:
    """One quantity over whole-numbered steps, on an axis that includes zero."""
    x = Axis.over(0, max(steps), LEFT, RIGHT, ".0f")
    y = Axis.over(min(0, *values), max(0, *values), TOP + height, TOP, style)
    return Chart.of(x, y, {"series": (steps, values)})


def interval_axis(intervals: Sequence[Mapping[str, float]]) -> Axis:
    """In percent of a table cell's width. It always shows chance, so that a small lead does not look large."""
    return Axis.over(
        min(0.5, *(each["low"] for each in intervals)), max(0.55, *(each["high"] for each in intervals)), 4, 96
    )
