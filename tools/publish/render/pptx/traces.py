"""The series of a native chart's workbook, with their colours and labels."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tools.core.compact import clipped
from tools.publish import palette
from tools.publish.charts.geometry import floating, values
from tools.publish.colours import distance
from tools.publish.render.pptx.look import Look, type_on
from tools.publish.render.pptx.numbers import literal
from tools.publish.render.pptx.plot import Plot, greyed, is_signed
from tools.publish.render.pptx.wording import WORDS
from tools.report.model import Series

_MOST_SEGMENT_LABELS = 48
_MOST_NAMED_POINTS = 15
_SPACE = 0.27  # ems


class Label(NamedTuple):
    pattern: str
    position: str
    shows: str = "Val"  # or SerName


@dataclass(frozen=True)
class Trace:
    name: str
    values: list[float | None]
    colour: str | None  # None for one that is unseen, and only lifts or labels others
    labels: dict[int, Label] = field(default_factory=dict)  # by point
    label_colour: str | None = None
    colours: list[str] = field(default_factory=list)  # of each point, where they differ
    is_target: bool = False

    def part(self, points: range) -> "Trace":
        within = slice(points.start, points.stop)
        labels = {n - points.start: label for n, label in self.labels.items() if n in points}
        return replace(self, values=self.values[within], colours=self.colours[within], labels=labels)


def traces_of(plot: Plot, look: Look) -> list[Trace]:
    chart = plot.chart
    colours = [_seen(colour, look) for colour in palette.series_colours(chart, look.accents)]
    if chart.kind == "pie":
        return [Trace(chart.series[0].name, chart.series[0].values, colours[0], colours=colours)]
    if chart.kind == "waterfall":
        return list(_waterfall(plot, look))
    traces = [_trace(plot, series, colour) for series, colour in zip(chart.series, colours, strict=True)]
    if chart.kind == "bar" and len(traces) == 1:
        each = [_seen(colour, look) for colour in palette.bar_colours(chart, look.accents)]
        traces = [replace(traces[0], colours=each)]
    if chart.kind == "line" and traces[1:]:
        traces = _labelled_at_their_ends(plot, traces, look)
    if chart.totals and plot.has_bars and plot.has_room_for_labels:
        # Programs disagree on which key of flat bars a number hides, so there this one's is blank instead.
        name = " " if plot.lies_flat else chart.totals.name
        traces.append(Trace(name, chart.totals.values, None, _labels(plot, chart.totals, "inBase")))
    if chart.target:
        traces.append(Trace(chart.target.name, chart.target.values, look.ink, is_target=True))
    return traces


def _seen(colour: str, look: Look) -> str:
    """A rise is in the company's colour, if that can be told from a fall and a total."""
    others = (palette.MOVES["down"], palette.LEVEL)
    if colour == palette.MOVES["up"] and all(distance(look.accent, other) > 80 for other in others):
        colour = look.accent
    return look.for_shape(colour)


def _labels(plot: Plot, series: Series, position: str) -> dict[int, Label]:
    points, sign = enumerate(series.values), "+" * is_signed(series)
    return {n: Label(plot.numbers.on_label(v, sign * bool(v)), position) for n, v in points if v is not None}


def _trace(plot: Plot, series: Series, colour: str) -> Trace:
    chart, trace = plot.chart, Trace(series.name, series.values, colour)
    if chart.kind == "bar" and plot.labels_go_inside and not chart.highlight:
        return replace(trace, labels=_labels(plot, series, "inBase"), label_colour=type_on(colour))
    if chart.kind == "bar" and plot.has_room_for_labels:
        return replace(trace, labels=dict(_clear_of_the_target(plot, series)))
    if chart.kind == "stacked" and len(values(chart)) <= _MOST_SEGMENT_LABELS:
        labels = _labels(plot, series, "ctr").items()
        fitting = {n: label for n, label in labels if plot.holds_a_label(series.values[n])}
        return replace(trace, labels=fitting, label_colour=type_on(colour))
    if chart.kind == "line" and (len(chart.series) == 1 or series.name == chart.highlight):
        return replace(trace, labels=_on_a_line(plot, series))
    if chart.kind == "scatter" and len(chart.names) <= _MOST_NAMED_POINTS:
        named = ((n, name) for n, name in enumerate(chart.names) if series.values[n] is not None)
        return replace(
            trace, labels={n: Label(";".join([literal(clipped(name, 30))] * 2), "t") for n, name in named}
        )
    return trace


def _clear_of_the_target(plot: Plot, series: Series) -> Iterator[tuple[int, Label]]:
    """A flat bar's label steps past it. An upright one's is left out, as the axis gives its value."""
    for point, label in _labels(plot, series, "outEnd").items():
        target, value = plot.chart.target and plot.chart.target.values[point], series.values[point] or 0
        gap = plot.reach(target - value) if isinstance(target, float | int) else -plot.size
        if plot.lies_flat and 0 < gap < plot.numbers.ems(value) * plot.size + 8:
            spaces = " " * round(gap / plot.size / _SPACE + 1)
            yield point, label._replace(pattern=f'"{spaces}"{label.pattern}')
        elif plot.lies_flat or not -2 < gap < plot.size * 1.8:
            yield point, label


def _on_a_line(plot: Plot, series: Series) -> dict[int, Label]:
    """Every point, or else the highest, the last and the lowest. One in a dip is labelled from below."""
    labels = _labels(plot, series, "t")
    value = {n: series.values[n] or 0 for n in labels}
    if labels and not (plot.has_room_for_labels and len(plot.chart.series) == 1):
        kept: list[int] = []
        for point in (max(value, key=value.__getitem__), max(labels), min(value, key=value.__getitem__)):
            gaps = ((abs(point - n) * plot.slot / 3, abs(plot.reach(value[point] - value[n]))) for n in kept)
            kept += [point] * all(max(gap) > plot.size * 1.6 for gap in gaps)
        labels = {n: labels[n] for n in kept}
    for point, label in labels.items():
        around = [value[n] for n in (point - 1, point + 1) if n in value]
        is_dip = bool(around) and value[point] < sum(around) / len(around) and value[point] <= min(around)
        if is_dip and plot.reach(value[point] - plot.scale.low) > plot.size * 2:
            labels[point] = label._replace(position="b")
    return labels


def _labelled_at_their_ends(plot: Plot, traces: list[Trace], look: Look) -> list[Trace]:
    """Each line's last value, or a grey one's name, where it has room. A highlighted line is drawn last."""
    chart, last, grey = plot.chart, len(plot.names) - 1, greyed(plot.chart)
    muted, taken, traces = [*grey, *palette.yardsticks(chart)], list[float](), list(traces)
    for n, trace in sorted(enumerate(traces), key=lambda each: each[1].name in muted):
        value, end = trace.values[last], plot.reach(trace.values[last])
        if plot.ends_width and value is not None and all(abs(end - other) > plot.size for other in taken):
            taken.append(end)
            label = (
                Label("General", "r", "SerName")
                if trace.name in grey
                else Label(plot.numbers.on_label(value), "r")
            )
            colour = look.muted if trace.name in muted else None
            traces[n] = replace(trace, labels=trace.labels | {last: label}, label_colour=colour)
    return sorted(traces, key=lambda trace: trace.name == chart.highlight)


def _waterfall(plot: Plot, look: Look) -> Iterator[Trace]:
    """Stacked bars on an unseen base, which every version of PowerPoint can draw and edit."""
    words, (base, above, below) = WORDS[plot.language], floating(plot.chart)
    steps = [value or 0 for value in plot.chart.series[0].values]
    kinds = [words.level, *(words.fall if step < 0 else words.rise for step in steps[1:-1]), words.level]
    yield Trace(words.base, [*base], None)
    colours = dict(zip(kinds, palette.bar_colours(plot.chart, look.accents), strict=True))
    for name, heights in (("{}", above), (words.below_zero, below)):
        for kind, colour in colours.items():
            parts = [height if own == kind else None for own, height in zip(kinds, heights, strict=True)]
            if any(parts):
                yield Trace(name.format(kind), parts, _seen(colour, look))
    if plot.has_room_for_labels:
        # A stack has no place for a label on its end, but the foot of an unseen bar on top of it is there.
        signs = ["-" if s < 0 else "+" * (kind != words.level) for s, kind in zip(steps, kinds, strict=True)]
        labels = {n: Label(plot.numbers.on_label(step, signs[n]), "inBase") for n, step in enumerate(steps)}
        yield Trace(words.label, [abs(step) for step in steps], None, labels)
