"""No format or channel drops a block, or fails on one."""

from typing import Literal, get_args

from tests.support.everywhere import everywhere
from tests.support.reports import chart, paragraph, report, save, table, text
from tools.report import model as m

SAMPLES = {
    m.Heading: m.Heading(level=2, runs=text("OfHeading")),
    m.Paragraph: paragraph("OfParagraph"),
    m.ListBlock: m.ListBlock(items=[[paragraph("OfListBlock")]]),
    m.Quote: m.Quote(blocks=[paragraph("OfQuote")]),
    m.Code: m.Code(text="OfCode"),
    m.Rule: m.Rule(),
    m.Table: table(["Name"], [["OfTable"]]),
    m.Chart: chart("bar", ["North"], {"revenue": [1.0]}, title="OfChart"),
    m.Tiles: m.Tiles(tiles=[m.Tile(label="OfTiles", value=text("1")[0])]),
}


class Gauge(m.Rich):
    """A block that no format has heard of."""

    type: Literal["gauge"] = "gauge"

    def reduced(self):
        return [paragraph("OfGauge"), table(["Level"], [["GaugeCell"]])]


def test_every_block_reaches_every_format_and_channel(tmp_path):
    assert set(SAMPLES) == set(get_args(get_args(m.Block)[0]))
    saved = save(report(SAMPLES.values()), tmp_path)
    saved.report.blocks.append(Gauge())
    wanted = [*(f"Of{kind.__name__}" for kind in SAMPLES if kind is not m.Rule), "OfGauge", "GaugeCell"]
    texts = everywhere(saved)
    del texts["xlsx"]  # it holds evidence, and none of the text
    assert {name: [word for word in wanted if word not in text] for name, text in texts.items()} == {
        name: [] for name in texts
    }
