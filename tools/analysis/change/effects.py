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

    @property
    def rates(self) -> tuple[Floats, Floats]:
        """NaN where there is no weight."""
        return _divided(self.before, self.weight_before), _divided(self.after, self.weight_after)

    @property
    def whole_rates(self) -> tuple[float, float]:
        then, now = self.grouped(np.zeros(len(self.before), np.intp), 1).rates
        return float(then[0]), float(now[0])


def mix_and_rate(leaves: Weighed, groups: Places, count: int) -> dict[str, Floats]:
    """Mix is what a group adds by changing its share, and so counts as far as its rate is not the whole's."""
    rows, start = leaves.grouped(groups, count), leaves.whole_rates[0]
    then, now = rows.weight_before.sum(), rows.weight_after.sum()
    contribution = (rows.after - start * rows.weight_after) / now - (
        rows.before - start * rows.weight_before
    ) / then
    rate = _like_for_like(leaves, groups, rows) / now
    before, after = rows.rates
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

    A new leaf's rate is taken to have moved as those of the lasting leaves of its group did.
    """
    (before, after), count = leaves.rates, len(rows.before)
    weights = np.where(np.isnan(after - before), 0, abs(leaves.weight_after))
    moved = np.bincount(groups, weights * np.nan_to_num(after - before), count).astype(float)
    mean = _divided(moved, np.bincount(groups, weights, count).astype(float))
    step: Floats = np.nan_to_num(np.where(np.isnan(mean), rows.rates[1] - rows.rates[0], mean))
    return rows.weight_after * step


def _divided(amounts: Floats, weights: Floats) -> Floats:
    return amounts / np.where(weights == 0, np.nan, weights)


def _cleaned(effects: dict[str, Floats], scale: float) -> dict[str, Floats]:
    """An effect that is only rounding is 0, or a report would say that it rose."""
    return {name: np.where(abs(each) > 1e-12 * abs(scale), each, 0.0) for name, each in effects.items()}
