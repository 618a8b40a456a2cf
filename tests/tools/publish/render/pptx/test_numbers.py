import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.publish.render.pptx.numbers import Numbers, scale_for
from tools.report.model import NumberStyle

YUAN, SHARE = NumberStyle(prefix="¥", decimals=2), NumberStyle(suffix="%", is_fraction=True)


@pytest.mark.parametrize(
    ("style", "language", "values", "pattern"),
    [
        (YUAN, "zh", [123_456.0], '"¥"0"."0,"万"'),
        (YUAN, "zh", [2.5e8], '"¥"0"."00,,"亿"'),
        (YUAN, "en", [1_234_567.0], '"¥"#,##0.0,,"M"'),
        (YUAN, "en", [12_949.0, 12_930.0, 12_910.0], '"¥"#,##0'),
        (YUAN, "en", [101_316.0, 98_469.0], '"¥"#,##0.0,"K"'),
        (YUAN, "en", [101_316.0, 507_600.0], '"¥"#,##0,"K"'),
        (YUAN, "en", [19.9], '"¥"#,##0.00'),
        (SHARE, "en", [0.124], "#,##0.0%"),
        (NumberStyle(suffix="%", decimals=1), "en", [12.4], '#,##0.0"%"'),
    ],
)
def test_a_label_has_its_unit_and_its_sign_first(style, language, values, pattern):
    assert Numbers(style, language, values).on_label(values[0]) == f"{pattern};-{pattern}"


def test_an_axis_has_the_decimals_that_tell_its_steps_apart():
    assert Numbers(SHARE, "en", [0.021]).on_axis(scale_for(0, 0.021)) == "#,##0.0%;-#,##0.0%"
    assert Numbers(NumberStyle(), "en", [1e6]).on_axis(scale_for(1e6, 1e6 + 900)) == "#,##0;-#,##0"
    assert Numbers(YUAN, "en", [2.49]).on_axis(scale_for(0, 2.49)) == '"¥"#,##0.00;-"¥"#,##0.00'


def test_counts_have_whole_steps():
    assert list(map(str, scale_for(0, 2, whole=True))) == ["0.0", "2.0", "1.0"]


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.integers(-(10**15), 10**15), min_size=2, max_size=2), st.integers(-12, 3))
def test_a_scale_holds_its_values_in_a_few_steps(ends, power):
    low, high = sorted(end * 10.0**power for end in ends)
    scale = scale_for(low, high)
    assert scale.low - scale.step / 100 <= low <= high <= scale.high + scale.step / 100
    assert 0.9 < (scale.high - scale.low) / scale.step < 9
