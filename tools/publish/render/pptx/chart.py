"""Writes a plot as a native chart, whose data the reader can edit.

python-pptx writes the workbook and each series' references to it. The rest is built here, in the order that
the schema gives, since PowerPoint refuses any other.
"""

import math
from collections import Counter
from datetime import datetime
from io import BytesIO
from itertools import pairwise
from typing import Any

from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from tools.publish.charts.times import are_bare_numbers, are_years, time_pattern, times_of
from tools.publish.measure import ems, line_ends
from tools.publish.palette import is_dashed
from tools.publish.render.pptx.deck import Slide
from tools.publish.render.pptx.look import Look, element
from tools.publish.render.pptx.numbers import Numbers, Scale, scale_for
from tools.publish.render.pptx.plot import Plot, greyed
from tools.publish.render.pptx.traces import Trace, traces_of
from tools.publish.render.xlsx import add_sheet, workbook

# The unit, and its number format in each language. 409 keeps the months English on any machine.
_DATE_AXES = {
    "%Y": ("years", {"en": "yyyy", "zh": "yyyy"}),
    "%Y-%m": ("months", {"en": "[$-409]mmm yyyy", "zh": 'yyyy"年"m"月"'}),
    "%Y-%m-%d": ("days", {"en": "[$-409]d mmm yyyy", "zh": 'yyyy"年"m"月"d"日"'}),
}
_DAYS = {"days": 1, "months": 30.4, "years": 365.2}
_ALONG, _ACROSS = 1, 2  # the axes' ids
_LABEL_PARTS = ("LegendKey", "Val", "CatName", "SerName", "Percent", "BubbleSize")


class _TextStaysText:
    """python-pptx would write a label such as =1+1 into the chart's workbook as a formula."""

    _workbook_writer: Any

    @property
    def xlsx_blob(self) -> bytes:
        file = BytesIO()
        with workbook(file) as book:
            self._workbook_writer._populate_worksheet(book, add_sheet(book, "Sheet1"))
        return file.getvalue()


class _Categories(_TextStaysText, CategoryChartData):
    pass


class _Points(_TextStaysText, XyChartData):
    pass


def add_chart(slide: Slide, plot: Plot, points: range) -> None:
    writer = _Writer(plot, slide.look, points)
    kind = XL_CHART_TYPE.XY_SCATTER if writer.is_xy else XL_CHART_TYPE.LINE
    frame = slide.source.shapes.add_chart(kind, *map(slide.look.emu, plot.box), writer.data())
    space = frame.chart._chartSpace
    [workbook_link] = space.xpath("c:externalData")
    chart = writer.chart(space.xpath("//c:ser"))
    clear = element("c:spPr", slide.look.fill(None), slide.look.line(None))
    space[:] = [*_set(date1904=0, roundedCorners=0), chart, clear, writer.font(slide.look.ink), workbook_link]
    slide.adopt(frame._element, plot.chart.title)


def _set(**values: object) -> list[Any]:
    return [element(f"c:{name}", val=value) for name, value in values.items() if value is not None]


def _format(pattern: str) -> Any:
    """Literals that meet are written as one."""
    return element("c:numFmt", formatCode=pattern.replace('""', ""), sourceLinked=0)


def _area(target: str | None, *shares: float) -> Any:
    place = _set(layoutTarget=target, xMode="edge", yMode="edge", **dict(zip("xywh", shares, strict=True)))
    return element("c:layout", element("c:manualLayout", *place))


def _date_ticks(times: list[datetime], base: str, most: float) -> tuple[str, int]:
    """A unit and how many of it: whole weeks for weekly points, and months for a long run of days."""
    days = (max(times) - min(times)).days
    unit = "months" if base == "days" and days > 20 * most else base
    least = min((abs(later - earlier).days for earlier, later in pairwise(times)), default=1)
    stride = max(round(least / _DAYS[unit]), 1)
    return unit, math.ceil((days / _DAYS[unit] + 1) / max(most, 1) / stride) * stride


class _Writer:
    def __init__(self, plot: Plot, look: Look, points: range) -> None:
        self.plot, self.look, self.kind = plot, look, plot.chart.kind
        self.names = plot.names[points.start : points.stop]
        self.traces = [trace.part(points) for trace in traces_of(plot, look)]
        self.is_xy = plot.chart.x_type == "number" and self.kind in ("scatter", "line")
        is_timed = plot.chart.x_type == "time" and self.kind in ("line", "area", "scatter")
        self.times = times_of(plot.chart) if is_timed else []
        is_dated = self.times and min(self.times).year > 1900
        self.dates = _DATE_AXES.get(time_pattern(self.times)) if is_dated else None

    def data(self) -> Any:
        data: Any
        if self.is_xy:
            data = _Points()  # type: ignore[no-untyped-call]
            for trace in self.traces:
                series = data.add_series(trace.name)
                for x, y in zip(self.plot.chart.x, trace.values, strict=True):
                    series.add_data_point(float(x), y)
            return data
        data = _Categories()  # type: ignore[no-untyped-call]
        data.categories = [time.date() for time in self.times] if self.dates else self.names
        for trace in self.traces:
            data.add_series(trace.name, trace.values)
        return data

    def chart(self, written: list[Any]) -> Any:
        pairs = list(enumerate(zip(self.traces, written, strict=True)))
        own = [self.series(n, trace, cells) for n, (trace, cells) in pairs if not self.is_over(trace)]
        over = [self.series(n, trace, cells) for n, (trace, cells) in pairs if self.is_over(trace)]
        area = element("c:plotArea", self.layout(), self.group(own))
        if over:
            area.append(self.lines(over))
        if self.kind != "pie":
            area.extend([self.along(), self.across()])
        area.append(element("c:spPr", self.look.fill(None)))
        ending = _set(plotVisOnly=1, dispBlanksAs="zero" if self.kind == "area" else "gap")
        return element("c:chart", *_set(autoTitleDeleted=1), area, self.legend(), *ending)

    def is_over(self, trace: Trace) -> bool:
        """A line cannot cross flat bars, so there a target is an outline around its bar."""
        return trace.is_target and not self.plot.lies_flat and not self.is_xy

    def layout(self) -> Any:
        """Left to the program, unless names or a legend need more room than it would give them."""
        plot, (_, _, width, height) = self.plot, self.plot.box
        if self.kind == "pie":
            left, size, _ = self.pie_places
            return _area("inner", left / width, (1 - size / height) / 2, size / width, size / height)
        top, right = (
            plot.legend_height + 2,
            plot.legend_width + 16 * bool(plot.legend_width) + plot.ends_width,
        )
        if not plot.lies_flat:
            shares = (0, top / height, 1 - right / width, 1 - top / height)
            return _area("outer", *shares) if right else element("c:layout")
        left, right = plot.names_width, right + (24 if plot.shows_scale else 4)
        tall = min(height - top - (24 if plot.shows_scale else 2), len(self.names) * (50 + 20 * plot.abreast))
        return _area("inner", left / width, top / height, 1 - (left + right) / width, tall / height)

    @property
    def pie_places(self) -> tuple[float, float, float]:
        """Its left, its diameter, and the width of the legend beside it."""
        _, _, width, height = self.plot.box
        size = min(height - 70, width * 0.45)
        if self.names_on_slices:
            return (width - size) / 2, size, 0
        legend = min(max(map(ems, self.names)) * self.plot.size + 40, width - size - 120)
        return (width - size - legend) / 2, size, legend

    @property
    def thin_slices(self) -> int:
        values = [value or 0 for value in self.traces[0].values]
        return sum(value < sum(values) * 0.05 for value in values)

    @property
    def names_on_slices(self) -> bool:
        return (
            self.thin_slices < 2 and max(map(ems, self.names)) * self.plot.size < self.plot.box.width * 0.19
        )

    def group(self, series: list[Any]) -> Any:
        plot, axes = self.plot, [*_set(axId=_ALONG), *_set(axId=_ACROSS)]
        if self.kind == "pie":
            # Thin slices come last, and their labels have more room at the side than at the top.
            turn = 110 if self.thin_slices > 1 else 0
            return element("c:pieChart", *_set(varyColors=1), *series, *_set(firstSliceAng=turn))
        if self.is_xy:
            return element("c:scatterChart", *_set(scatterStyle="lineMarker", varyColors=0), *series, *axes)
        if self.kind == "area":
            return element("c:areaChart", *_set(grouping="stacked", varyColors=0), *series, *axes)
        if not plot.has_bars:
            return self.lines(series)
        grouping = "stacked" if plot.is_stacked else "clustered"
        opening = _set(barDir="bar" if plot.lies_flat else "col", grouping=grouping, varyColors=0)
        gap = 35 if len(self.names) * plot.abreast > 4 else 100
        spacing = _set(gapWidth=gap, overlap=100 if plot.abreast == 1 else 0)
        return element("c:barChart", *opening, *series, *spacing, *axes)

    def lines(self, series: list[Any]) -> Any:
        ending = [*_set(marker=1, axId=_ALONG), *_set(axId=_ACROSS)]
        return element("c:lineChart", *_set(grouping="standard", varyColors=0), *series, *ending)

    def series(self, number: int, trace: Trace, written: Any) -> Any:
        name, cells = written.find("{*}tx"), written.xpath("c:cat | c:val | c:xVal | c:yVal")
        is_line = self.is_over(trace) or self.kind in ("line", "scatter")
        style = self.line_style(trace) if is_line else self.fill_style(trace)
        ending = _set(smooth=0) if is_line else []
        return element(
            "c:ser", *_set(idx=number, order=number), name, *style, self.labels(trace), *cells, *ending
        )

    def fill_style(self, trace: Trace) -> list[Any]:
        look = self.look

        def paint(colour: str | None) -> Any:
            if trace.is_target:
                return element("c:spPr", look.fill(None), look.line(colour, 1.5))
            is_parted = colour and self.kind in ("pie", "stacked")
            return element("c:spPr", look.fill(colour), look.line(look.ground if is_parted else None))

        solid = {"invertIfNegative": 0} if self.plot.has_bars else {}
        points = [
            element("c:dPt", *_set(idx=number, **solid, bubble3D=0), paint(colour))
            for number, colour in enumerate(trace.colours)
            if colour != trace.colour or self.kind == "pie"
        ]
        return [paint(trace.colour), *_set(**solid), *points]

    def line_style(self, trace: Trace) -> list[Any]:
        look, chart = self.look, self.plot.chart
        is_grey = trace.name in greyed(chart)
        stroke = look.line(None if self.kind == "scatter" else trace.colour, 1.5 if is_grey else 2.5)
        is_dotted = self.kind == "scatter" or None in trace.values or (len(self.names) <= 24 and not is_grey)
        symbol = "circle" if is_dotted else "none"
        size: float = 9 if self.kind == "scatter" and len(self.names) < 200 else 6
        if is_dashed(chart, trace.name):
            stroke, symbol = look.line(trace.colour, 1.75, "dash"), symbol if None in trace.values else "none"
        if trace.is_target:
            # Between categories, a sloping line would suggest values that there are not.
            is_joined = len(self.names) > 1 and (self.plot.is_timed or len(set(trace.values)) == 1)
            stroke = look.line(trace.colour if is_joined else None, 1.75, "dash")
            symbol, size = "none" if is_joined else "dash", min(self.plot.slot * 0.5, 20)
        paint = element("c:spPr", look.fill(trace.colour), look.line(None))
        points = min(max(round(size * look.scale), 2), 72)
        return [element("c:spPr", stroke), element("c:marker", *_set(symbol=symbol, size=points), paint)]

    def labels(self, trace: Trace) -> Any:
        def looks(pattern: str, position: str, *parts: str) -> list[Any]:
            is_total = self.kind == "stacked" and not trace.colour
            font = self.font(trace.label_colour or self.look.ink, bold=is_total)
            shown = _set(dLblPos=position, **{f"show{part}": int(part in parts) for part in _LABEL_PARTS})
            return [_format(pattern), element("c:spPr", self.look.fill(None)), font, *shown]

        if self.kind == "pie":
            separator = element("c:separator")
            separator.text = "\n"
            parts = looks("0.0%", "outEnd", "Percent", "CatName" * self.names_on_slices)
            return element("c:dLbls", *parts, separator, *_set(showLeaderLines=1))
        if not trace.labels:
            return None
        [(usual, _)] = Counter(trace.labels.values()).most_common(1)
        rule = usual if len(trace.labels) * 2 > len(trace.values) else None
        exceptions = [
            element("c:dLbl", *_set(idx=number), *(looks(*label) if label else _set(delete=1)))
            for number in range(len(trace.values))
            if (label := trace.labels.get(number)) != rule
        ]
        return element("c:dLbls", *exceptions, *looks(*(rule or usual._replace(shows=""))))

    def font(self, colour: str, *, bold: bool = False, upright: bool = False) -> Any:
        style = element(
            "a:defRPr", self.look.fill(colour), sz=self.look.hundredths(self.plot.size), b=int(bold)
        )
        paragraph = element("a:p", element("a:pPr", style), element("a:endParaRPr", lang=self.look.language))
        body = element("a:bodyPr", rot=0, vert="horz") if upright else element("a:bodyPr")
        return element("c:txPr", body, element("a:lstStyle"), paragraph)

    def legend(self) -> Any:
        plot, (_, _, width, height) = self.plot, self.plot.box
        if self.kind == "pie":
            left, size, wide = self.pie_places
            names, left = self.names * bool(wide), left + size + 60
        else:
            names, wide, left = plot.keys, plot.legend_width, width - plot.legend_width
        if not names:
            return None
        hidden = [] if plot.lies_flat or self.kind == "pie" else [t.name not in names for t in self.traces]
        entries = [element("c:legendEntry", *_set(idx=n, delete=1)) for n, off in enumerate(hidden) if off]
        if not wide:
            return element("c:legend", *_set(legendPos="t"), *entries, *_set(overlay=0))
        lines = max(len(line_ends(name, (wide - 36) / plot.size)) for name in names)
        tall = min(len(names) * (lines + 1) * plot.size * 1.25 / height, 0.98)
        place = _area(None, left / width, (1 - tall) / 2, wide / width, tall)
        return element("c:legend", *_set(legendPos="r"), *entries, place, *_set(overlay=0))

    def title(self, text: str) -> Any:
        if not text:
            return None
        rich, words = self.font(self.look.muted), element("a:t")
        rich.tag, words.text = element("c:rich").tag, text
        rich[-1].insert(1, element("a:r", element("a:rPr", lang=self.look.language), words))
        return element("c:title", element("c:tx", rich), *_set(overlay=0))

    def along(self) -> Any:
        plot, chart = self.plot, self.plot.chart
        title = self.title(chart.x_label if self.is_xy or are_bare_numbers(chart.x) else "")
        if self.is_xy:
            xs = [float(x) for x in chart.x]
            scale = scale_for(min(xs), max(xs), whole=all(map(float.is_integer, xs)))
            pattern = "0" if are_years(xs) else Numbers(chart.x_style, plot.language, xs).on_axis(scale)
            return self.value_axis(_ALONG, "b", scale, pattern, title, is_fixed=True)
        axis = element(
            "c:dateAx" if self.dates else "c:catAx",
            *_set(axId=_ALONG),
            element("c:scaling", *_set(orientation="maxMin" if plot.lies_flat else "minMax")),
            *_set(delete=0, axPos="l" if plot.lies_flat else "b"),
            title,
            _format(self.dates[1][plot.language] if self.dates else "General"),
            *_set(majorTickMark="none", minorTickMark="none", tickLblPos="low"),
            element("c:spPr", self.look.line(self.look.muted)),
            self.font(self.look.ink, upright=plot.lies_flat or plot.names_fit(plot.size) or bool(self.dates)),
            *_set(crossAx=_ACROSS, crosses="autoZero", auto=0),
        )
        room = plot.slot * len(self.names)
        if self.dates:
            base = self.dates[0]
            unit, step = _date_ticks(self.times, base, room / (plot.size * (8.5 if base == "days" else 6.5)))
            axis.extend(_set(lblOffset=100, baseTimeUnit=base, majorUnit=step, majorTimeUnit=unit))
        else:
            widest = (
                max((ems(line) for x in self.names for line in x.split("\n")), default=0) * plot.size + 20
            )
            step = 1 if plot.lies_flat or plot.names_fit(plot.size) else math.ceil(widest / plot.slot)
            axis.extend(_set(lblAlgn="ctr", lblOffset=100, tickLblSkip=step, noMultiLvlLbl=1))
        return axis

    def across(self) -> Any:
        plot = self.plot
        # Otherwise its end is left open, to follow the data when someone edits it.
        is_fixed = self.kind == "scatter" or len(plot.parts()) > 1 or any(not t.colour for t in self.traces)
        is_fixed = is_fixed or (plot.has_bars and any(trace.labels for trace in self.traces))
        title = self.title(plot.chart.y_label if self.is_xy else "")
        pattern = plot.numbers.on_axis(plot.scale)
        return self.value_axis(_ACROSS, "b" if plot.lies_flat else "l", plot.scale, pattern, title, is_fixed)

    def value_axis(
        self, number: int, side: str, scale: Scale, pattern: str, title: Any, is_fixed: bool
    ) -> Any:
        look, plot = self.look, self.plot
        grid = element("c:majorGridlines", element("c:spPr", look.line(look.rule, 0.5)))
        ends = _set(orientation="minMax", max=scale.high if is_fixed else None, min=scale.low)
        return element(
            "c:valAx",
            *_set(axId=number),
            element("c:scaling", *ends),
            *_set(delete=int(not plot.shows_scale), axPos=side),
            grid if plot.shows_scale else None,
            title,
            _format(pattern),
            *_set(majorTickMark="none", minorTickMark="none", tickLblPos="high" if plot.lies_flat else "low"),
            element("c:spPr", look.line(None)),
            self.font(look.muted),
            *_set(crossAx=_ALONG + _ACROSS - number, crosses="autoZero"),
            *_set(
                crossBetween="midCat" if self.is_xy or self.kind == "area" else "between",
                majorUnit=scale.step,
            ),
        )
