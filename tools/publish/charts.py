"""Draws a chart as SVG, through Vega-Lite.

Labels reach the spec only as data and titles, never as field names or expressions.
"""

import math
import re
from datetime import UTC, datetime
from typing import Any

from tools.publish.engine import ENGINE
from tools.publish.measure import ems
from tools.publish.palette import FONT, INK, MUTED, RULE, SERIES
from tools.report.model import Chart
from tools.report.wording import Language

Spec = dict[str, Any]

WIDE = 680
NARROW = 340
_PERIOD = re.compile(r"(19|20)\d\d([-/ ]?[QWH]?\d\d?){0,2}")
_BEYOND_UNITS = 1e16
_UNITS = {
    "en": [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "K")],
    "zh": [(1e12, "万亿"), (1e8, "亿"), (1e4, "万")],
}
_CONFIG = {
    "font": FONT,
    "aria": False,
    "view": {"stroke": None},
    "axis": {
        "labelColor": MUTED,
        "labelFontSize": 12,
        "labelPadding": 6,
        "titleColor": MUTED,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 10,
        "titleLimit": 240,
        "gridColor": RULE,
        "domainColor": RULE,
        "ticks": False,
    },
    "legend": {"labelColor": INK, "labelFontSize": 12, "symbolType": "circle", "rowPadding": 5},
    "text": {"color": INK, "fontSize": 12},
}


def draw(chart: Chart, language: Language, width: int = WIDE) -> str:
    shape = {"bar": _bars, "stacked": _bars, "waterfall": _bars, "pie": _pie}.get(chart.kind, _plot)
    spec = {
        "width": width,
        "height": 230 if width == WIDE else 200,
        "autosize": {"type": "fit-x", "contains": "padding"},
        "padding": 6,
        "background": "white",
        "config": _CONFIG,
    } | shape(chart, language, width)
    svg: str = ENGINE.call("vegalite_to_svg", spec, allowed_base_urls=[])
    return svg


def values(chart: Chart) -> list[float]:
    return [value for series in chart.series for value in series.values if value is not None]


def lies_flat(chart: Chart, width: int = WIDE) -> bool:
    """Whether bars run sideways, because their labels would not fit side by side. Time runs across."""
    room = (width - 70) / max(len(chart.x), 1)
    crowded = max(map(ems, chart.x), default=0) * 12 + 6 > room
    return chart.kind == "bar" and crowded and not all(map(_PERIOD.fullmatch, chart.x))


def x_labels(chart: Chart) -> list[str]:
    """The x values as text, with times no finer than tells them apart."""
    if chart.x_type != "time":
        return chart.x
    times = times_of(chart)
    pattern = time_pattern(times)
    return [time.strftime(pattern) for time in times]


def times_of(chart: Chart) -> list[datetime]:
    # Drawn as UTC, so that the axis shows the clock time in the data on any machine.
    return [datetime.fromisoformat(x).replace(tzinfo=UTC) for x in chart.x]


def time_pattern(times: list[datetime]) -> str:
    if any(time.second for time in times):
        return "%Y-%m-%d %H:%M:%S"
    if any(time.hour or time.minute for time in times):
        return "%Y-%m-%d %H:%M"
    if any(time.day > 1 for time in times):
        return "%Y-%m-%d"
    return "%Y-%m" if any(time.month > 1 for time in times) else "%Y"


def _title(text: str) -> str | None:
    # Vega mistakes a bare "constructor" or "toString" for one of its own objects.
    return f"{text[0].upper() if text.islower() else text[0]}{text[1:]} " if text else None


def _short(value: float, language: Language) -> str:
    if abs(value) >= _BEYOND_UNITS:
        return f"{value:.3g}"
    for size, unit in _UNITS[language]:
        if abs(value) >= max(size, 1e4):
            return f"{value / size:,.1f}".removesuffix(".0") + unit
    if abs(value) < 1:
        return f"{value:z.3g}"
    return f"{value:,.2f}".removesuffix(".00") if abs(value) < 1000 else f"{value:,.0f}"


def _points(chart: Chart, xs: list[Any]) -> list[Spec]:
    return [
        {"x": x, "y": value, "s": series.name, "order": order}
        for order, series in enumerate(chart.series)
        for x, value in zip(xs, series.values, strict=True)
    ]


def _quantity(field: str, title: str, numbers: list[float], language: Language) -> Spec:
    largest = max(map(abs, numbers), default=0)
    size, unit = next((u for u in _UNITS[language] if largest >= max(u[0], 1e4)), (1, ""))
    axis = {
        "labelExpr": f"datum.value ? format(datum.value / {size}, ',.10~r') + '{unit}' : '0'",
        "tickCount": 5,
        "domain": False,
        "labelLimit": 0,  # numbers are short, and measuring text is the slow part of drawing
        "labelOverlap": True,
    }
    if largest and not 1e-5 < largest < _BEYOND_UNITS:
        axis["labelExpr"] = "format(datum.value, '.4~g')"
    if all(number.is_integer() for number in numbers):
        axis["tickCount"] = min(max(largest, 1), 5)  # counts have no halves
    return {"field": field, "type": "quantitative", "title": _title(title), "axis": axis}


def _colour(names: list[str], width: int, title: str) -> Spec:
    entries = [min(ems(name) * 11.5, 280) + 30 for name in names]
    columns = len(names) if sum(entries) <= width - 60 else max(1, int((width - 60) // max(entries)))
    return {
        "field": "s",
        "type": "nominal",
        "sort": None,
        "scale": {"range": SERIES},
        "legend": {
            "orient": "top",
            "title": _title(title),
            "titleColor": MUTED,
            "titleFontWeight": "normal",
            "labelLimit": 280,
            "columns": columns,
            "columnPadding": 14,
            "symbolOpacity": 1,
            "offset": 12,
        },
    }


def _series_colour(chart: Chart, width: int) -> Spec:
    if len(chart.series) == 1 and not chart.by_label:
        return {"value": SERIES[0]}
    return _colour([series.name for series in chart.series], width, chart.by_label)


def _steps(chart: Chart) -> Spec:
    axis = {"labelAngle": 0, "labelOverlap": "greedy", "labelSeparation": 6, "labelLimit": 150}
    return {"field": "x", "type": "ordinal", "sort": None, "title": _title(chart.x_label), "axis": axis}


def _bars(chart: Chart, language: Language, width: int) -> Spec:
    flat = lies_flat(chart, width)
    along, across = ("y", "x") if flat else ("x", "y")
    numbers = values(chart)
    bars = len(chart.x) * len(chart.series)
    # A gap is drawn as a bar with no length and no label; Vega would drop its category.
    points = [p | {"y": p["y"] or 0, "gap": p["y"] is None} for p in _points(chart, chart.x)]
    steps = _steps(chart) | {"scale": {"paddingInner": 0.3, "paddingOuter": 0.2}}
    encoding = {along: steps, across: _quantity("y", chart.y_label, numbers, language)}
    if len(chart.series) > 1:
        encoding[f"{along}Offset"] = {"field": "order"}
    layers: list[Spec] = [
        {
            "mark": {"type": "bar", "cornerRadiusEnd": 2},
            "encoding": {"color": _series_colour(chart, width * 2 // 3 if flat else width)},
        }
    ]
    spec: Spec = {"data": {"values": points}, "encoding": encoding, "layer": layers}
    if flat:
        steps |= {"title": None, "axis": {"labelLimit": width * 0.38, "labelColor": INK}}
        row = 26 if len(chart.series) == 1 else 8 + 17 * len(chart.series)
        spec["height"] = max(min(len(chart.x) * row, 720), len(chart.x) * 14)
        room = spec["height"] / bars >= 18
        spec["padding"] = {"left": 6, "top": 6, "bottom": 6, "right": 24}
    else:
        widest = max((ems(_short(number, language)) for number in numbers), default=0)
        room = widest * 12 <= (width - 70) / bars * (1 if len(chart.series) == 1 else 0.75)
    if room:
        for point in points:
            if not point["gap"]:
                point |= {"label": _short(point["y"], language), "end": max(point["y"], 0)}
        place = {"align": "left", "dx": 5} if flat else {"baseline": "bottom", "dy": -4}
        label = {"text": {"field": "label"}, across: encoding[across] | {"field": "end"}}
        layers.append({"mark": {"type": "text", **place}, "encoding": label})
    return spec


def _plot(chart: Chart, language: Language, width: int) -> Spec:
    xs, x = _x_axis(chart, language, width)
    y = _quantity("y", chart.y_label, values(chart), language)
    encoding = {"x": x, "y": y, "color": _series_colour(chart, width)}
    points = _points(chart, xs)
    mark: Spec
    if chart.kind == "scatter":
        mark = {"type": "circle", "size": 64 if len(xs) < 200 else 18, "opacity": 0.75}
        y["scale"] = {"zero": False, "padding": 10}
        points = [point for point in points if point["y"] is not None]
    elif chart.kind == "area":
        mark = {"type": "area", "opacity": 0.85}
        encoding["order"] = {"field": "order"}
    else:
        mark = {"type": "line", "strokeWidth": 2.2, "strokeJoin": "round"}
        # A value between two gaps has no line to show it.
        if len(xs) <= 24 or len(values(chart)) < len(points):
            mark["point"] = {"size": 32 if len(xs) <= 24 else 8}
        elif legend := encoding["color"].get("legend"):
            legend |= {"symbolType": "stroke", "symbolStrokeWidth": 3}
    return {"data": {"values": points}, "mark": mark, "encoding": encoding}


def _x_axis(chart: Chart, language: Language, width: int) -> tuple[list[Any], Spec]:
    if chart.x_type == "category":
        return chart.x, _steps(chart)
    if chart.x_type == "number":
        xs = [float(x) for x in chart.x]
        x = _quantity("x", chart.x_label, xs, language)
        x["scale"] = {"zero": False, "nice": False, "padding": 10}
        x["axis"] |= {"grid": chart.kind == "scatter", "tickCount": width // 80}
        if all(map(float.is_integer, xs)) and max(xs) - min(xs) <= width // 50 and abs(xs[0]) < 1e15:
            x["axis"]["values"] = list(range(int(min(xs)), int(max(xs)) + 1))
        if all(number.is_integer() and 1900 <= number <= 2100 for number in xs):
            x["axis"]["labelExpr"] = "format(datum.value, 'd')"
        return xs, x
    times = times_of(chart)
    xs = [time.timestamp() * 1000 for time in times]
    pattern = time_pattern(times)
    distinct = sorted(set(xs))
    fit = max(2, int((width - 70) // (ems(times[0].strftime(pattern)) * 12 + 24)))
    axis = {"labelOverlap": "greedy", "labelSeparation": 6, "labelFlush": False, "grid": False}
    if len(distinct) <= 24:
        axis["values"] = distinct[:: math.ceil(len(distinct) / fit)]
    else:
        # Vega picks round dates, which for a long run of days are the firsts of months.
        axis["tickCount"] = fit
        days = (max(times) - min(times)).days
        pattern = "%Y-%m" if days > 20 * fit else "%Y-%m-%d" if days > fit else pattern
    axis["labelExpr"] = f"utcFormat(datum.value, '{pattern}')"
    x = {"field": "x", "type": "temporal", "scale": {"type": "utc", "padding": 10}, "axis": axis}
    return xs, x | {"title": _title(chart.x_label)}


def _pie(chart: Chart, language: Language, width: int) -> Spec:
    sizes = [value or 0 for value in chart.series[0].values]
    total = sum(sizes) or 1
    # The share leads, so that a long name is what gets shortened.
    names = [
        f"{size / total:.1%} · {label} ({_short(size, language)})"
        for label, size in zip(chart.x, sizes, strict=True)
    ]
    colour = _colour(names, width, "")
    colour["legend"] |= {"columns": 1, "orient": "bottom", "labelLimit": 300}
    if width == WIDE:
        top = max(0, 110 - len(names) * 9)
        colour["legend"] |= {"orient": "none", "legendX": 350, "legendY": top}
    points = [{"s": n, "y": y, "order": i} for i, (n, y) in enumerate(zip(names, sizes, strict=True))]
    return {
        "data": {"values": points},
        "height": 220,
        "mark": {"type": "arc", "innerRadius": 62, "outerRadius": 108, "padAngle": 0.012, "x": 170},
        "encoding": {
            "theta": {"field": "y", "type": "quantitative"},
            "color": colour,
            "order": {"field": "order"},
        },
    }
