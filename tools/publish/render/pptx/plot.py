"""What a native chart holds: which way its bars run, its series, their colours and their labels."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from tools.publish import charts, palette
from tools.publish.colours import distance
from tools.publish.measure import ems, line_ends, longest_word
from tools.publish.render.pptx.look import Box, Look, type_on
from tools.publish.render.pptx.numbers import Numbers, Scale, scale_for
from tools.publish.render.pptx.wording import WORDS
from tools.report.model import Chart, Series
from tools.report.wording import Language

SIZE = 12  # of all its type
_BARS = ("bar", "stacked", "waterfall")
_PERIOD = re.compile(r"(19|20)\d\d([-/ ]?[QWH]?\d\d?){0,2}")
_MOST_FOR_LABELS = 0.42  # of the width, beside bars that lie flat


@dataclass(frozen=True)
class Trace:
    """One series of the chart's workbook."""

    name: str
    values: list[float | None]
    colour: str | None  # None for one that is unseen, and only lifts or labels others
    role: Literal["data", "target"] = "data"
    colours: list[str] = field(default_factory=list)  # of each point, where they differ
    labels: dict[int, str] = field(default_factory=dict)  # the number format of each point that has one
    position: str = "outEnd"
    label_colour: str | None = None
    in_legend: bool = True

    def part(self, points: range) -> "Trace":
        within = slice(points.start, points.stop)
        labels = {n - points.start: pattern for n, pattern in self.labels.items() if n in points}
        return replace(self, values=self.values[within], colours=self.colours[within], labels=labels)


@dataclass(frozen=True)
class Plot:
    chart: Chart
    look: Look
    language: Language
    box: Box

    @property
    def has_bars(self) -> bool:
        return self.chart.kind in _BARS

    @property
    def is_stacked(self) -> bool:
        return self.chart.kind in ("stacked", "waterfall", "area")

    @cached_property
    def names(self) -> list[str]:
        return charts.x_labels(self.chart)

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.chart.style, self.language, charts.values(self.chart))

    @property
    def slot(self) -> float:
        """The width that each upright category has."""
        return (self.box.width - 60) / max(len(self.names), 1)

    @cached_property
    def names_fit(self) -> bool:
        """Whether they can stand side by side, with no word broken."""
        room = (self.slot - 6) / SIZE
        lines = 2 if self.chart.kind == "bar" and not self.chart.target else 3
        return all(longest_word(name) <= room and len(line_ends(name, room)) <= lines for name in self.names)

    @cached_property
    def lies_flat(self) -> bool:
        is_time = self.chart.x_type == "time" or all(map(_PERIOD.fullmatch, self.chart.x))
        return self.has_bars and not is_time and not self.names_fit

    @cached_property
    def names_width(self) -> float:
        return min(max(map(ems, self.names), default=0) * SIZE + 14, self.box.width * _MOST_FOR_LABELS)

    @property
    def legend_height(self) -> float:
        widths = [ems(trace.name) * SIZE + 30 for trace in self.traces if trace.in_legend]
        if not widths:
            return 0
        across = len(widths) if sum(widths) < self.box.width else max(self.box.width // max(widths), 1)
        return math.ceil(len(widths) / across) * SIZE * 1.6 + 12

    @property
    def abreast(self) -> int:
        """How many bars each category has side by side."""
        return 1 if self.is_stacked else len(self.chart.series)

    def parts(self) -> list[range]:
        """A slide drops names when flat bars are many, so they go on several, with one scale."""
        count = len(self.names)
        if not self.lies_flat:
            return [range(count)]
        lines = max(len(line_ends(name, (self.names_width - 10) / SIZE)) for name in self.names)
        row = max(min(lines, 3) * SIZE * 1.2 + 3, self.abreast * (SIZE + 1) + 6)
        most = max(int((self.box.height - self.legend_height - 26) / row), 2)
        size = math.ceil(count / math.ceil(count / most))
        return [range(start, min(start + size, count)) for start in range(0, count, size)]

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest that is drawn."""
        chart = self.chart
        if chart.kind == "waterfall":
            reached = [level for span in chart.spans() for level in span]
        elif self.is_stacked:
            stacks = [
                [value or 0 for value in stack]
                for stack in zip(*(s.values for s in chart.series), strict=True)
            ]
            reached = [sum(side(value, 0) for value in stack) for stack in stacks for side in (min, max)]
        else:
            reached = charts.values(chart)
        reached += [value for value in (chart.target.values if chart.target else ()) if value is not None]
        reached += [0] * (chart.kind != "scatter" or not reached)
        return min(reached), max(reached)

    @cached_property
    def scale(self) -> Scale:
        low, high = self.extent
        whole = all(value.is_integer() for value in self.numbers.values) and not self.chart.style.is_fraction
        scale = scale_for(low, high, whole=whole)
        if not self.has_bars or not self._has_room_for_labels:
            return scale
        # Labels stand beyond the bars' ends.
        length = self.box.width - self.names_width if self.lies_flat else self.box.height - 70
        label = self._widest_label + 10 if self.lies_flat else SIZE * 2
        spare = (high - low) * label / max(length - label * (1 + (low < 0)), label)
        if self.shows_scale:
            return scale_for(low - spare * (low < 0), high + spare, whole=whole)
        return Scale(low - spare * (low < 0), (high + spare) or 1, scale.step)

    @property
    def shows_scale(self) -> bool:
        """Where every bar has its value, an axis and its lines are only clutter."""
        is_labelled = self.has_bars and self._has_room_for_labels
        return not is_labelled or self.chart.target is not None or self.chart.kind == "stacked"

    @cached_property
    def _widest_label(self) -> float:
        values = [*self.numbers.values, *self.extent]
        return (max(map(self.numbers.ems, values)) + 0.5 * (self.chart.kind == "waterfall")) * SIZE

    @property
    def _has_room_for_labels(self) -> bool:
        share = 1 if self.abreast == 1 else 1 / (self.abreast + 0.5)
        return self.lies_flat or self._widest_label <= self.slot * share

    @cached_property
    def traces(self) -> list[Trace]:
        chart = self.chart
        colours = [self._seen(colour) for colour in palette.series_colours(chart, self.look.accents)]
        if chart.kind == "pie":
            return [Trace(chart.series[0].name, chart.series[0].values, colours[0], colours=colours)]
        if chart.kind == "waterfall":
            return list(self._waterfall())
        traces = [self._trace(series, colour) for series, colour in zip(chart.series, colours, strict=True)]
        if chart.kind == "bar" and len(traces) == 1:
            each = [self._seen(colour) for colour in palette.bar_colours(chart, self.look.accents)]
            traces = [replace(traces[0], colours=each)]
        if chart.kind == "line":  # the highlighted one is drawn last, over the others
            traces.sort(key=lambda trace: trace.name == chart.highlight)
        if chart.totals and self._has_room_for_labels:
            labels = self._labels(chart.totals.values)
            traces.append(_unseen(chart.totals.name, chart.totals.values, labels))
        if chart.target:
            traces.append(Trace(chart.target.name, chart.target.values, self.look.ink, "target"))
        return traces

    def _seen(self, colour: str) -> str:
        accent = self.look.accent
        if colour == palette.MOVES["up"]:
            is_distinct = all(distance(accent, c) > 80 for c in (palette.MOVES["down"], palette.LEVEL))
            colour = accent if is_distinct else colour
        return self.look.for_shape(colour)

    def _labels(self, values: list[float | None], sign: str = "") -> dict[int, str]:
        return {n: self.numbers.on_label(value, sign) for n, value in enumerate(values) if value is not None}

    def _trace(self, series: Series, colour: str) -> Trace:
        chart = self.chart
        is_named = len(chart.series) > 1 or bool(chart.by_label or chart.target)
        trace = Trace(
            series.name, series.values, colour, in_legend=is_named and series.name not in greyed(chart)
        )
        labels = self._labels(series.values)
        if chart.kind == "bar" and self._has_room_for_labels:
            # A target's line would run through a label that stands on the bar's end.
            if chart.target and all(map(self._holds_a_label, series.values)):
                return replace(trace, labels=labels, position="inBase", label_colour=type_on(colour))
            return replace(trace, labels={n: v for n, v in labels.items() if not self._is_crossed(series, n)})
        if chart.kind == "stacked":
            labels = {n: pattern for n, pattern in labels.items() if self._holds_a_label(series.values[n])}
            return replace(trace, labels=labels, position="ctr", label_colour=type_on(colour))
        if chart.kind == "line" and labels and (len(chart.series) == 1 or series.name == chart.highlight):
            is_roomy = len(chart.series) == 1 and self._has_room_for_labels
            return replace(trace, labels=labels if is_roomy else dict([labels.popitem()]), position="t")
        return trace

    def _is_crossed(self, series: Series, point: int) -> bool:
        target = self.chart.target.values[point] if self.chart.target and not self.lies_flat else None
        span = self.scale.high - self.scale.low
        return (
            target is not None
            and 0 < (target - (series.values[point] or 0)) / span * self.box.height < SIZE * 2.4
        )

    def _holds_a_label(self, value: float | None) -> bool:
        share = abs(value or 0) / ((self.scale.high - self.scale.low) or 1)
        label = self.numbers.ems(value or 0) * SIZE
        if self.lies_flat:
            return share * (self.box.width - self.names_width) > label + 8
        return share * (self.box.height - 80) > SIZE * 1.35 and label < self.slot / (self.abreast + 0.3)

    def _waterfall(self) -> Iterator[Trace]:
        """Stacked bars on an unseen base, which every version of PowerPoint can draw and edit."""
        words, spans = WORDS[self.language], self.chart.spans()
        kinds = [words.rise if end >= start else words.fall for start, end in spans]
        kinds[0] = kinds[-1] = words.level
        bases: list[float | None] = [max(min(span), 0) or min(max(span), 0) for span in spans]
        above = [max(*span, 0) - max(min(span), 0) for span in spans]
        below = [min(*span, 0) - min(max(span), 0) for span in spans]
        yield _unseen(words.base, bases, {})
        colours = dict(zip(kinds, palette.bar_colours(self.chart, self.look.accents), strict=True))
        for name, heights in (("{}", above), (words.below_zero, below)):
            for kind, colour in colours.items():
                values = [height if own == kind else None for own, height in zip(kinds, heights, strict=True)]
                if any(values):
                    yield Trace(name.format(kind), values, self._seen(colour), in_legend=False)
        if self._has_room_for_labels:
            steps = [value or 0 for value in self.chart.series[0].values]
            signs = [
                "-" if step < 0 else "+" * (kind != words.level)
                for step, kind in zip(steps, kinds, strict=True)
            ]
            labels = {n: self.numbers.on_label(step, signs[n]) for n, step in enumerate(steps)}
            yield _unseen(words.label, [abs(step) for step in steps], labels)


def greyed(chart: Chart) -> list[str]:
    """The series that a highlight leaves without a colour or a key."""
    names = [series.name for series in chart.series]
    return [name for name in names if name != chart.highlight] if chart.highlight in names else []


def _unseen(name: str, values: list[float | None], labels: dict[int, str]) -> Trace:
    """A stack has no place for a label on its end, but the foot of an unseen bar on top of it is there."""
    return Trace(name, values, None, labels=labels, position="inBase", in_legend=False)
