from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.core.period import Period, read_comparison, read_period
from tools.core.problem import Problem

TODAY = date(2024, 3, 13)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((each, "2024-02") for each in ("last month", "Last Month", "上个月", "上月", "2024-02", "2024/2")),
        *((each, "2024-02") for each in ("2024年2月", "February 2024", "feb 2024", "2024-02-01..2024-02-29")),
        *((each, "2024-Q1") for each in ("this quarter", "本季度", "2024Q1", "Q1 2024", "2024年第一季度")),
        *((each, "2023") for each in ("last year", "去年", "2023", "2023年", "2023-01 to 2023-12")),
        *((each, "2023-12-14..2024-03-12") for each in ("last 90 days", "最近90天", "过去 90 天")),
        *((each, "2024") for each in ("year to date", "YTD", "今年")),
        ("last 3 months", "2023-12-01..2024-02-29"),
        ("last week", "2024-03-04..2024-03-10"),
        ("yesterday", "2024-03-12"),
        ("2023年十一月份", "2023-11"),
        ("2024年3月1日至2024年3月5日", "2024-03-01..2024-03-05"),
        ("start of last month..today", "2024-02-01..2024-03-13"),
    ],
)
def test_a_period_is_read_as_people_write_it(written, meant):
    assert str(read_period(written, TODAY)) == meant


@pytest.mark.parametrize("written", ["", "soon", "2024-13", "2024-Q5", "2024-03..2024-01", "0000", "9999"])
def test_what_is_no_period_is_refused_with_examples(written):
    with pytest.raises(Problem, match="is not a period") as refusal:
        read_period(written, TODAY)
    assert "2026-Q4" in refusal.value.hint


@pytest.mark.parametrize(
    ("period", "compare", "now", "before"),
    [
        ("last month", "previous", "2024-02", "2024-01"),
        ("last month", "last year", "2024-02", "2023-02"),
        ("2025-02", "同比", "2025-02", "2024-02"),
        ("last quarter", "环比", "2023-Q4", "2023-Q3"),
        ("last month", "2023-11", "2024-02", "2023-11"),
        ("last 7 days", "previous", "2024-03-06..2024-03-12", "2024-02-28..2024-03-05"),
        ("this month", "previous", "2024-03-01..2024-03-13", "2024-02-01..2024-02-13"),
        ("this week", "previous", "2024-03-11..2024-03-13", "2024-03-04..2024-03-06"),
        ("this year", "2022", "2024-01-01..2024-03-13", "2022-01-01..2022-03-13"),
        ("last month", "this month", "2024-02-01..2024-02-13", "2024-03-01..2024-03-13"),
    ],
)
def test_like_is_compared_with_like(period, compare, now, before):
    compared = read_comparison(period, compare, TODAY)
    assert (str(compared.now), str(compared.before)) == (now, before)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dates(date(1900, 1, 1), date(2200, 1, 1)), st.dates(date(1900, 1, 1), date(2200, 1, 1)))
def test_a_period_reads_back_as_it_is_written(one, other):
    period = Period(min(one, other), max(one, other))
    assert read_period(str(period), TODAY) == period
