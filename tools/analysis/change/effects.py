"""Splits a ratio's change into mix and rate, and a product's into volume, price and mix."""

from dataclasses import dataclass

import numpy as np

from tools.analysis.change.cube import Floats, Places


@dataclass(frozen=True)
class Weighed:
    """By leaf, or by group: an amount, and the weight that it is divided by to give a rate or a price."""

    before: Floats
    after: Floats
    weight_before: Floats
    weight_after: Floats

    def grouped(self, groups: Places, count: int) -> "Weighed":
        return Weighed(*(np.bincount(groups, each, count).astype(float) for each in vars(self).values()))

    def filled_in(self) -> "Weighed":
        """A leaf that one period lacks gets the whole's rate there. With many dimensions, most are such."""
        (start, end), growth = self.whole_rates, self.weight_after.sum() / self.weight_before.sum()
        then = np.where(self.weight_before == 0, self.weight_after / growth, 0)
        now = np.where(self.weight_after == 0, self.weight_before * growth, 0)
        return Weighed(
            self.before + start * then,
            self.after + end * now,
            self.weight_before + then,
            self.weight_after + now,
        )

    @property
    def rates(self) -> tuple[Floats, Floats]:
        """NaN where there is no weight."""
        return _divided(self.before, self.weight_before), _divided(self.after, self.weight_after)

    @property
    def whole_rates(self) -> tuple[float, float]:
        then, now = self.grouped(np.zeros(len(self.before), np.intp), 1).rates
        return float(then[0]), float(now[0])


def mix_and_rate(leaves: Weighed, groups: Places, count: int) -> dict[str, Floats]:
    """A group that wins share takes it from the last, so that counts as far as their two rates differ."""
    rows, start = leaves.grouped(groups, count), leaves.whole_rates[0]
    before, after = rows.rates
    ground = start if np.isnan(before[-1]) else before[-1]
    then, now = rows.weight_before.sum(), rows.weight_after.sum()
    contribution = (rows.after - ground * rows.weight_after) / now - (
        rows.before - ground * rows.weight_before
    ) / then
    rate = _like_for_like(leaves, groups, rows) / now
    return {
        "before": before,
        "after": after,
        "change": after - before,
        "share_before": rows.weight_before / then,
        "share_after": rows.weight_after / now,
        **_cleaned({"mix": contribution - rate, "rate": rate, "contribution": contribution}, start),
    }


def volume_price_and_mix(leaves: Weighed, groups: Places, count: int) -> dict[str, Floats]:
    """Volume is the change in quantity at the whole's old price; mix is that some things cost more."""
    rows, (start, end) = leaves.grouped(groups, count), leaves.whole_rates
    volume = (rows.weight_after - rows.weight_before) * np.nan_to_num(end if np.isnan(start) else start)
    price = _like_for_like(leaves, groups, rows)
    effects = {"volume": volume, "price": price, "mix": rows.after - rows.before - volume - price}
    return _cleaned(effects, abs(rows.before).sum())


def _like_for_like(leaves: Weighed, groups: Places, rows: Weighed) -> Floats:
    """What the leaves' own rates added to each group's amount, at today's weights.

    A new leaf's rate is taken to have moved as the lasting ones of its group did. Where those hold under
    half of it they tell too little, and the group's own rate is taken.
    """
    (before, after), count = leaves.rates, len(rows.before)
    weights = np.where(np.isnan(after - before), 0, abs(leaves.weight_after))
    lasting = np.bincount(groups, weights, count).astype(float)
    mean = _divided(
        np.bincount(groups, weights * np.nan_to_num(after - before), count).astype(float), lasting
    )
    is_told = lasting >= abs(rows.weight_after) / 2
    step: Floats = np.nan_to_num(np.where(is_told, mean, rows.rates[1] - rows.rates[0]))
    return rows.weight_after * step


def _divided(amounts: Floats, weights: Floats) -> Floats:
    return amounts / np.where(weights == 0, np.nan, weights)


def _cleaned(effects: dict[str, Floats], scale: float) -> dict[str, Floats]:
    """An effect that is only rounding is 0, or a report would say that it rose."""
    return {name: np.where(abs(each) > 1e-12 * abs(scale), each, 0.0) for name, each in effects.items()}
