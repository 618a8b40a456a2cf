"""Native charts, read back as PowerPoint would."""

import pptx
import pytest

from tests.support.office import native_charts, review, texts
from tests.support.reports import awkward, chart, every_block, report, save


@pytest.fixture
def deck(tmp_path):
    return lambda resolved: pptx.Presentation(save(resolved, tmp_path, ["pptx"]).files["pptx"])


def data(drawn):
    return {series.name: series.values for plot in drawn.plots for series in plot.series}


def test_every_kind_is_native_and_holds_its_data(deck):
    drawn = native_charts(deck(every_block()))

    kinds = ["COLUMN_CLUSTERED", "LINE_MARKERS", "AREA_STACKED", "PIE", "XY_SCATTER"]
    assert [each.chart_type.name for each in drawn] == kinds
    assert data(drawn[0]) == {"revenue": (812340, 640100, 402000, 199900, 56000)}
    assert all(each.part.chart_workbook.xlsx_part for each in drawn)


def test_a_review_has_tiles_a_highlight_a_target_line_and_stacks_with_totals(deck):
    file = deck(review())
    _, lines, bars, stacks = native_charts(file)

    assert "Revenue\n$337,600\n▲ +12.5%\nvs November" in texts(file.slides[1])
    assert [(s.name, s.format.line.color.type.name) for s in lines.series][-2:] == [
        ("West", "RGB"),
        ("North", "SCHEME"),
    ]
    assert [type(plot).__name__ for plot in bars.plots] == ["BarPlot", "LinePlot"]
    assert data(bars)["Plan"] == (295_000,) * 12
    assert (stacks.chart_type.name, data(stacks)["Total"]) == ("COLUMN_STACKED", (132e3, 95e3, 75e3, 35_600))


def test_a_waterfall_floats_its_steps_even_across_zero(deck):
    steps = chart("waterfall", ["Start", "A", "B", "C", "End"], {"Profit": [50, 20, -100, -10, -40]})

    [drawn] = native_charts(deck(report([steps])))

    assert data(drawn) == {
        "Base": (0, 50, 0, -30, 0),
        "Total": (50, None, None, None, 0),
        "Rise": (None, 20, None, None, None),
        "Fall": (None, None, 70, 0, None),
        "Total, below zero": (0, None, None, None, -40),
        "Fall, below zero": (None, None, -30, -10, None),
        "Label": (50, 20, 100, 10, 40),
    }


def test_many_bars_go_on_several_slides_with_one_scale(deck):
    first, second = native_charts(deck(awkward()))

    assert [len(each.plots[0].categories) for each in (first, second)] == [15, 15]
    assert first.value_axis.minimum_scale == second.value_axis.minimum_scale < -12
    assert first.value_axis.maximum_scale == second.value_axis.maximum_scale > 31.5


def test_a_line_has_its_last_value_a_dashed_target_and_a_note_on_its_cut_axis(deck):
    lines = chart("line", ["2026-01", "2026-02"], {"Sales": [507.0, 466.0], "Target": [509.0, 505.0]})
    lines.series[1].column = "target"

    file = deck(report([lines]))

    [drawn] = native_charts(file)
    assert list(drawn.plots[0].categories) == ["Jan 2026", "Feb 2026"]
    assert [each._element.xpath("c:spPr//a:prstDash/@val") for each in drawn.series] == [[], ["dash"]]
    assert [each._element.xpath(".//c:dLbl/c:idx/@val") for each in drawn.series] == [["1"], ["1"]]
    assert "The axis does not start at zero" in "".join(texts(file.slides[1]))
