from datetime import datetime
from decimal import Decimal

import pytest

from tools.report.display import are_one_unit, display, fitted
from tools.report.grammar.filters import Format


@pytest.mark.parametrize(
    ("value", "shape", "language", "text"),
    [
        (Decimal("8123.4"), Format("round", 2), "en", "8,123.40"),
        (2.675, Format("round", 2), "en", "2.68"),
        (-0.001, Format("round", 1), "en", "0.0"),
        (0.123, Format("percent", 1), "en", "12.3%"),
        ("1234567", Format("compact", 1), "en", "1.2M"),
        (1234567, Format("compact", 1), "zh", "123.5万"),
        (999_999, Format("compact", 1), "en", "1M"),
        (-250_000_000, Format("compact", 1), "zh", "-2.5亿"),
        (0.0042, Format("compact", 1), "en", "0.0042"),
        (2328.600000000004, None, "en", "2,328.6"),
        (20.2 - 20.0, None, "en", "0.2"),
        (2.0**-48, None, "en", "0"),
        (3e-15, None, "en", "0.000000000000003"),
        (1 / 3, None, "en", "0.333"),
        (Decimal("9" * 36 + ".01"), None, "en", ",".join(["999"] * 12) + ".01"),
        ("00123", None, "en", "00123"),
        (datetime(2026, 1, 31), None, "en", "2026-01-31"),
        (None, Format("round", 2), "zh", "无"),
    ],
)
def test_a_value_reads_as_an_analyst_would_write_it(value, shape, language, text):
    assert display(value, "amount", shape, language) == text


def test_float_noise_does_not_set_a_columns_decimals():
    gaps = [20.2 - 20.0, 0.99, 2.0**-48 / 3, -0.199999999999999]
    shape = fitted(Format(), gaps)
    assert [display(gap, "gap", shape, "en") for gap in gaps] == ["0.20", "0.99", "0.00", "-0.20"]


def test_a_files_sign_may_be_the_currency_that_another_column_names():
    pairs = [("USD", "$"), ("CAD", "$"), ("EUR", "$"), ("USD", "CAD"), ("kg", "kg")]
    assert [are_one_unit(pair) for pair in pairs] == [True, True, False, False, True]


def test_years_and_identifiers_take_no_separator():
    assert [display(2026, name, None, "en") for name in ("year", "InvoiceId", "paid")] == [
        "2026",
        "2026",
        "2,026",
    ]
