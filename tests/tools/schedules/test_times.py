import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tools.core.problem import Problem
from tools.schedules.times import in_words, read_cron, times_after


def runs_of(cron, zone, day, hours):
    """The local times at which a tick each minute, from that midnight, would start a run."""
    now = since = datetime.fromisoformat(day).replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)
    started = []
    for _ in range(hours * 60):
        now += timedelta(minutes=1)
        if next(times_after(cron, zone, since)) <= now:
            since = now + timedelta(seconds=1.5)
            started.append(f"{now.astimezone(ZoneInfo(zone)):%d %H:%M%z}")
    return started


def test_a_time_that_summer_time_skips_runs_when_the_gap_ends():
    assert runs_of("30 2 * * *", "Europe/Berlin", "2027-03-28", 30) == ["28 03:00+0200", "29 02:30+0200"]


def test_a_time_that_winter_time_repeats_runs_once():
    assert runs_of("30 2 * * *", "Europe/Berlin", "2027-10-31", 30) == ["31 02:30+0200", "01 02:30+0100"]


def test_an_hourly_schedule_runs_in_both_passes_of_the_repeated_hour():
    assert runs_of("0 * * * *", "America/New_York", "2027-11-07", 3) == [
        "07 01:00-0400",
        "07 01:00-0500",
        "07 02:00-0500",
    ]


def test_a_run_made_late_in_the_repeated_hour_is_not_made_again():
    woke = datetime(2027, 10, 31, 2, 10, fold=1, tzinfo=ZoneInfo("Europe/Berlin")).astimezone(UTC)
    assert next(times_after("30 2 * * *", "Europe/Berlin", woke)) == datetime(2027, 11, 1, 1, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("cron", "english", "chinese"),
    [
        ("0 9 * * MON", "At 09:00 on Monday", "每周一 09:00"),
        ("0 9,18 * * 0", "At 09:00 and 18:00 on Sunday", "每周日 09:00、18:00"),
        ("@daily", "At 00:00 every day", "每天 00:00"),
        ("30 8 1 * *", "At 08:30 on the first day of every month", "每月 1 日 08:30"),
        ("0 9 L * *", "At 09:00 on the last day of every month", "每月最后一天 09:00"),
        ("0 9 * * 1#1", "At 09:00 on the first Monday of the month", "每月的第 1 个周一 09:00"),
        ("0 9 1 * 1", "At 09:00 on the first day of month and on Monday", "每月 1 日以及每周一 09:00"),
        ("0 9 1 1,7 *", "At 09:00 on the first day of January and July", "每年 1、7 月 1 日 09:00"),
        ("* * * * *", "Every minute", "每分钟"),
        ("5 * * * *", "At minute 5 of every hour", "每小时的第 5 分"),
        (
            "*/15 9-17 * * 1-5",
            "Every 15th minute from 09:00 through 17:59 on Monday through Friday",
            "每周一至周五 9 至 17 点，每 15 分钟",
        ),
    ],
)
def test_times_are_put_in_words(cron, english, chinese):
    assert (in_words(read_cron(cron), "en"), in_words(read_cron(cron), "zh")) == (english, chinese)


@pytest.mark.parametrize(
    "text", ["", "every Monday", "0 0 9 * * 1", "61 9 * * *", "0 9 31 2 *", "* * */20 * 1L"]
)
def test_what_names_no_time_is_refused_with_an_example(text):
    with pytest.raises(Problem, match=r"is no schedule.*0 9 \* \* MON"):
        read_cron(text)


def test_any_fields_are_refused_or_have_words_and_rising_times():
    chance, start = random.Random(1), datetime(2027, 10, 30, tzinfo=UTC)
    fields = ["*", "*", "*", "*/7", "1", "2-5", "0,7", "L", "LW", "5L", "2#3", "1-31", "?", "²", "9" * 5000]
    accepted = 0
    for _ in range(2000):
        try:
            cron = read_cron(" ".join(chance.choices(fields, k=5)))
        except Problem:
            continue
        accepted += 1
        assert in_words(cron, "en")
        assert not any(letter.isascii() and letter.isalpha() for letter in in_words(cron, "zh"))
        times = times_after(cron, "Europe/Berlin", start)
        assert start < next(times) < next(times)
    assert accepted > 50
