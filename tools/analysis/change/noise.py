"""How far a slice may move unlike the rest for no reason.

Amounts come as *tallies*: rows that hold the amount before, the amount after, the square of each leaf's
two amounts together, and perhaps some ballast. All are at least 0, and add up over leaves.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tools.analysis.change.cube import Floats, Places

TINY = 1e-10
"""Of the whole, which is scaled to 1. Less than this is taken for rounding."""

_USUAL_DRIFT, _LEAST_DRIFT = 0.03, 0.015
_USUAL_DRIFT_COUNTS_AS = 8  # slices
_DRIFTS = 4.3  # standard deviations
_MOST_DOUBT = 4.0  # caps the exponent of Student's t, or a table of three rows could show nothing


@dataclass(frozen=True)
class Contrast:
    """The tallies of some slices, each beside those of what lies outside it."""

    inside: Floats
    outside: Floats

    @cached_property
    def gain(self) -> Floats:
        """Twice the log-likelihood that is won by letting a slice grow at a rate of its own."""
        gain = 2 * (_fit(self.inside) + _fit(self.outside) - _fit(self.inside + self.outside))
        is_split = (_size(self.inside) > TINY) & (_size(self.outside) > TINY)
        return np.where(is_split & (gain > TINY / 1000), gain, 0)

    @cached_property
    def growth(self) -> Floats:
        return _growth(self.inside)

    @cached_property
    def background(self) -> Floats:
        return _growth(self.outside)

    @property
    def ballasted(self) -> "Contrast":
        if len(self.inside) == 3:
            return self
        return Contrast(self.inside[:2] + self.inside[3], self.outside[:2] + self.outside[3])

    @property
    def gap(self) -> Floats:
        return self.growth - self.background


@dataclass(frozen=True)
class Noise:
    """A leaf's variance is `linear` times its size, as with counts, plus `square` times its size squared."""

    linear: float
    square: float
    freedom: float
    """The degrees of freedom that those two were estimated with."""
    counting: float
    """What is assumed of whole numbers, until there are leaves enough to tell: that they are counts."""
    drift: float = _USUAL_DRIFT
    """The standard deviation of a whole slice's growth, however large it is."""

    @classmethod
    def among(cls, leaves: Floats, groups: Places, unit: float) -> "Noise":
        """From how the leaves of each group differ in growth. `unit` is what one of a count comes to."""
        after, size = leaves[1], _size(leaves)
        totals = np.maximum(np.bincount(groups, size), TINY)
        share, free = (np.bincount(groups, after) / totals)[groups], 1 - size / totals[groups]
        expected = share * (1 - share) * size * free
        telling = np.flatnonzero(expected > TINY * size)
        freedom = float(free[telling].sum()) + 1
        excess = (after - share * size)[telling] ** 2 / expected[telling]
        linear, square = _line(size[telling], excess) if excess.any() else (0, 0)
        return cls(linear * (1 - 1 / freedom), square * (1 - 1 / freedom), freedom, unit / freedom)

    def with_drift_of(self, slices: Contrast) -> "Noise":
        """From how far these differ by more than their leaves' noise explains."""
        amounts = np.vstack([slices.inside[:2], slices.outside[:2]])
        lasting = amounts.min(axis=0) > TINY
        variance = self.spread(slices)[lasting] * (1 / amounts[:, lasting]).sum(axis=0)
        usual = _USUAL_DRIFT**2
        weights = (usual / (usual + variance)) ** 2
        # One slice that is far out has a cause, and tells nothing of drift.
        seen = weights @ (np.minimum(slices.gap[lasting] ** 2, 10 * (usual + variance)) - variance)
        drift = (_USUAL_DRIFT_COUNTS_AS * usual + max(seen, 0)) / (_USUAL_DRIFT_COUNTS_AS + weights.sum())
        return replace(self, drift=max(float(drift) ** 0.5, _LEAST_DRIFT))

    def spread(self, slices: Contrast) -> Floats:
        """The `gain` that noise gives each on average."""
        inside, outside = (np.maximum(_size(each), TINY) for each in (slices.inside, slices.outside))
        lumps = (slices.inside[2] / inside**2 + slices.outside[2] / outside**2) / (1 / inside + 1 / outside)
        spread: Floats = self.counting + self.linear + self.square * lumps
        return spread

    def strength(self, slices: Contrast, depth: Places, bar: Floats) -> Floats:
        """Over 1 for those that stand out. `bar` is the z, squared, that each would need if the noise
        were known, and `depth` is how many dimensions drift under it."""
        student = self.freedom * np.expm1(np.minimum(bar / (self.freedom - 0.5), _MOST_DOUBT))
        by_chance = np.maximum(student, bar) * (self.spread(slices) - self.counting) + bar * self.counting
        by_drift = (_DRIFTS * self.drift) ** 2 * depth
        gain, gap = slices.gain, slices.gap**2
        strength: Floats = gain * gap / np.maximum(by_chance * gap + by_drift * gain, TINY**3)
        return strength


def _line(size: Floats, excess: Floats) -> tuple[float, float]:
    """A gamma regression of `excess` on `size`, in which leaves of only a few events weigh little."""
    linear, square = float(np.average(excess, weights=size)), 0.0
    for _ in range(3):
        weights = np.minimum(size / linear, 10) / (1 + square / linear * size) ** 2
        mean_size, mean_excess = (float(np.average(each, weights=weights)) for each in (size, excess))
        apart = size - mean_size
        slope = (weights * apart * excess).sum() / ((weights * apart**2).sum() + TINY**3)
        square = float(np.clip(slope, 0, 0.9 * mean_excess / mean_size))
        linear = mean_excess - square * mean_size
    return linear, square


def _size(tallies: Floats) -> Floats:
    size: Floats = tallies[0] + tallies[1]
    return size


def _growth(tallies: Floats) -> Floats:
    growth: Floats = np.log((tallies[1] + TINY) / (tallies[0] + TINY))
    return growth


def _fit(tallies: Floats) -> Floats:
    amounts = np.maximum(tallies[:2], TINY**3)
    fit: Floats = (amounts * np.log(amounts / _size(amounts))).sum(axis=0)
    return fit
