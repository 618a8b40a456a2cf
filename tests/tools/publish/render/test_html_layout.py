import random
from decimal import Decimal

import pytest

from tests.support.reports import table
from tools.publish.render.html.layout import lay_out
from tools.report.wording import WORDING


def column(*cells, language="en", side="right"):
    (found,) = lay_out(table(["Head"], [[cell] for cell in cells], [side]), WORDING[language]).columns
    return [amount and amount.number for amount in found.amounts], found.unit


def test_printed_cells_give_their_numbers_and_the_unit_that_they_share():
    assert column("-$88,400", "+$1.2M", "n/a", "") == (["-88400", "1200000", None, None], "$")
    assert column("rose 12.4%", "fell 8.2%", "▼ 3%") == (["12.4%", "-8.2%", "-3%"], "")
    assert column("US$1.5万", "下降US$2亿", language="zh") == (["15000", "-200000000"], "US$")
    assert column("12 m", "3 Mbit", "CHF 4") == (["12", "3", "4"], None)


@pytest.mark.parametrize("cell", ["007", "2026-01-31", "X200", "1,23", "10:30", "3 of 4"])
def test_a_code_or_a_date_is_no_amount(cell):
    assert column(cell) == ([None], None)


def test_an_identifier_is_no_amount():
    assert column("1001", "1002", side="left") == ([None, None], None)


def test_any_printed_amount_reads_back_as_itself():
    chance = random.Random(20)
    for _ in range(500):
        number = Decimal(chance.randrange(-(10**14), 10**14)).scaleb(-chance.randrange(17))
        sign = "-" if number < 0 else chance.choice(["", "+"])
        cell = f"{sign}{chance.choice(['', '$', 'CN¥', 'CHF '])}{abs(number):,f}{chance.choice(['', ' kg'])}"
        assert Decimal(column(cell)[0][0]) == number


def test_names_stay_on_one_line_where_the_table_has_room_for_them():
    def are_names(count):
        row = ["Northpeak Sleeping Bag NS-544 -5C", *["$157.99"] * count]
        return [each.is_name for each in lay_out(table(["Head"] * len(row), [row]), WORDING["en"]).columns]

    assert (are_names(2), any(are_names(12))) == ([True, False, False], False)
