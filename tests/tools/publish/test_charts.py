from xml.etree import ElementTree

import pytest

from tests.support.reports import MONTHS, chart
from tools.publish.charts import draw, lies_flat


def labels(drawn, language="en"):
    svg = ElementTree.fromstring(draw(drawn, language))
    return [" ".join(text.itertext()) for text in svg.findall(".//{*}text") if text.get("opacity") != "0"]


def test_bars_keep_their_order_start_at_zero_and_show_their_values():
    assert labels(chart("bar", ["b", "a"], {"n": [2_500_000.0, 1_000_000.0]})) == [
        *["0", "0.5M", "1M", "1.5M", "2M", "2.5M"],
        *["2.5M", "1.0M"],
        *["b", "a"],
    ]


def test_chinese_charts_count_in_wan():
    assert {"华东", "123.5万"} <= set(labels(chart("bar", ["华东"], {"n": [1_234_567.0]}), "zh"))


def test_years_have_no_separator_and_no_halves():
    drawn = chart("line", ["2023", "2024", "2025"], {"n": [1.0, 2.0, 3.0]}, "number")

    assert [label for label in labels(drawn) if "20" in label] == ["2023", "2024", "2025"]


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (MONTHS[:2], ["Jan 2025", "Feb"]),
        (["2025-03-01T00:00:00+08:00", "2025-03-02T00:00:00+08:00"], ["1 Mar 2025", "2 Mar"]),
    ],
)
def test_times_show_as_they_are_in_the_data(x, expected):
    assert labels(chart("line", x, {"n": [1.0, 2.0]}, "time"))[-3:-1] == expected


def test_a_category_with_no_value_keeps_its_place():
    assert labels(chart("bar", ["a", "b", "c"], {"n": [1.0, None, 2.0]}))[-3:] == ["a", "b", "c"]


def test_crowded_names_turn_bars_sideways_but_dates_do_not():
    assert lies_flat(chart("bar", [f"Product {n}" for n in range(12)], {"n": [1.0] * 12}))
    assert not lies_flat(chart("bar", MONTHS, {"n": [1.0] * 12}))


def test_a_pie_gives_each_share():
    assert labels(chart("pie", ["a", "b"], {"n": [3.0, 1.0]})) == ["a", "b", "3", "1", "75.0%", "25.0%"]


@pytest.mark.parametrize("name", ["constructor", "__proto__", "toString"])
def test_a_label_that_means_something_to_javascript_is_drawn(name):
    drawn = chart("bar", [name, "b"], {name: [1.0, 2.0], "c": [2.0, 1.0]}, x_label=name, by_label=name)

    assert [label.lower() for label in labels(drawn)].count(name.lower()) == 2
