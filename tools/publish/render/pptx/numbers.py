"""Number formats and scales. A chart keeps its true values, and its format counts them in K or 万."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tools.publish.measure import ems
from tools.report.model import NumberStyle
from tools.report.wording import Language


class _Unit(NamedTuple):
    size: float
    name: str
    whole: str  # its pattern with no decimals, where there is one
    fine: str


# A comma divides by 1,000, and nothing by 10,000. So 万 is thousands, with a point before the last digit.
_UNITS: dict[Language, list[_Unit]] = {
    "en": [
        _Unit(10.0 ** (3 * n), name, "#,##0" + "," * n, "#,##0.0" + "," * n)
        for n, name in ((4, "T"), (3, "B"), (2, "M"), (1, "K"))
    ],
    "zh": [
        _Unit(1e12, "万亿", "0,,,,", "0.0,,,,"),
        _Unit(1e8, "亿", "", '0"."00,,'),
        _Unit(1e4, "万", "", '0"."0,'),
    ],
}
_ROUND_TICKS = {"万": (1e6, '0,,"00"'), "亿": (1e9, '0,,,"0"')}  # from this step, no point is needed
_SHORTENED_FROM = 1e4
_BEYOND_UNITS = 1e16


class Scale(NamedTuple):
    low: float
    high: float
    step: float


def scale_for(low: float, high: float, *, whole: bool = False) -> Scale:
    """About five round steps. Counts have no halves."""
    rough = (high / 5 - low / 5) or abs(high) / 5 or 1
    power = 10.0 ** math.floor(math.log10(rough))
    step = max(next(power * times for times in (1, 2, 5, 10) if power * times >= rough * 0.8), float(whole))
    first = math.floor(low / step)
    return Scale(first * step, max(math.ceil(high / step), first + 1) * step, step)


@dataclass(frozen=True)
class Numbers:
    style: NumberStyle
    language: Language
    values: Sequence[float]

    def on_axis(self, scale: Scale) -> str:
        largest = max(-scale.low, scale.high)
        unit = self._unit(largest)
        if unit and scale.step * 10 >= unit.size:
            least, round_digits = _ROUND_TICKS.get(unit.name, (unit.size, unit.whole))
            digits = round_digits if scale.step >= least else unit.fine
            return f"{self._signed(digits, unit.name)};0"
        decimals = max(-math.floor(math.log10(scale.step * self._times) + 1e-9), 0)
        if decimals == 1 and self.style.prefix and self.style.decimals == 2:
            decimals = 2  # $0.50
        return self._signed(self._digits(decimals, largest))

    def on_label(self, value: float, sign: str = "") -> str:
        """`sign` is written before a value that is not negative."""
        if unit := self._label_unit(value):
            return self._signed(unit.whole if unit in self._round_units else unit.fine, unit.name, sign)
        pattern = self._signed(self._digits(self._decimals, abs(value)), sign=sign)
        return (
            pattern if round(value * self._times, self._decimals) else pattern.replace(";-", ";")
        )  # no -0.0

    def ems(self, value: float) -> float:
        """About how wide its label is."""
        if unit := self._label_unit(value):
            decimals = 0 if unit in self._round_units else unit.fine.rpartition(".")[2].count("0")
            digits = f"{value / unit.size:.{decimals}f}{unit.name}"
        else:
            digits = f"{value * self._times:,.{self._decimals}f}"
        return ems(self.style.prefix + digits + self.style.suffix)

    def _label_unit(self, value: float) -> _Unit | None:
        """$9.4K beside $52.0K. Prices that would all read 12.9K are written in full."""
        if self._are_close:
            return None
        return self._unit(
            max(abs(value), _SHORTENED_FROM * (abs(value) >= 1000 and self._largest >= _SHORTENED_FROM))
        )

    @cached_property
    def _round_units(self) -> set[_Unit]:
        """Those in which no label needs a decimal, so that $101.3K keeps its own beside $98.5K."""
        needed = {
            unit
            for value in self.values
            if (unit := self._label_unit(value)) and abs(value) < 100 * unit.size and value % unit.size
        }
        return {unit for unit in _UNITS[self.language] if unit.whole} - needed

    @cached_property
    def _largest(self) -> float:
        return max(map(abs, self.values), default=0)

    @cached_property
    def _are_close(self) -> bool:
        grain = 1000 if self.language == "zh" else 100
        told_apart = {round(value / grain) for value in self.values}
        return self._largest < 10 * _SHORTENED_FROM and len(told_apart) < len(set(self.values)) * 0.6

    @property
    def _times(self) -> int:
        return 100 if self.style.is_fraction else 1

    @cached_property
    def _decimals(self) -> int:
        largest = self._largest * self._times
        if self.style.decimals is not None:
            return 0 if largest >= 1000 else self.style.decimals
        if largest >= 1000 or all((value * self._times).is_integer() for value in self.values):
            return 0
        return 1 if self.style.is_fraction else max(2, 2 - math.floor(math.log10(largest)))

    def _unit(self, size: float) -> _Unit | None:
        if self.style.is_fraction or not _SHORTENED_FROM <= size < _BEYOND_UNITS:
            return None
        return next(unit for unit in _UNITS[self.language] if size >= unit.size)

    def _digits(self, decimals: int, size: float) -> str:
        if size >= _BEYOND_UNITS or decimals > 8:
            return "0.0E+00"
        return "#,##0" + ("." + "0" * decimals if decimals else "")

    def _signed(self, digits: str, unit: str = "", sign: str = "") -> str:
        suffix = self.style.suffix
        ending = "%" + literal(suffix.replace("%", "")) if self.style.is_fraction else literal(unit + suffix)
        amount = literal(self.style.prefix) + digits + ending
        return f"{sign}{amount};-{amount}"


def literal(text: str) -> str:
    return '"{}"'.format(text.replace('"', "″")) if text else ""
