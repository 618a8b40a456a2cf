"""Metrics of every kind on every engine, against the same sums made in Python over seeded rows."""

import random
import statistics
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest

from tests.support.engines import ENGINES, case
from tests.support.warehouse import comparable, loaded, stored_rows
from tools.core.dates import moved, start_of
from tools.core.period import read_comparison, read_period

ZONE = "Asia/Shanghai"
REGIONS = {1: "north", 2: "south", 3: "north"}
DEFINITIONS = """
joins = ["sales.store_id -> stores.id"]
[tables.sales]
time = "sold_at"
dimensions = ["kind"]
[tables.stores]
dimensions = ["region"]
[metrics]
total = "sum(sales.amount)"
visits = { sql = "count(*)", table = "sales" }
per_visit = "sum(sales.units) / visits"
mean = "avg(sales.amount)"
middle = "median(sales.amount)"
upper = "percentile_disc(0.75) WITHIN GROUP (ORDER BY sales.units)"
buyers = "count(DISTINCT sales.buyer)"
latest = "max(sales.kind)"
northern = { sql = "total", where = "stores.region = 'north'" }
large = "sum(sales.amount) FILTER (WHERE sales.units > 5)"
month_ago = { sql = "total", offset = "1 month" }
to_date = { sql = "total", cumulative = "quarter to date" }
to_date_before = { sql = "to_date", offset = "1 month" }
buyers_10d = { sql = "buyers", cumulative = "10 days" }
middle_10d = { sql = "middle", cumulative = "10 days" }
ever = { sql = "visits", cumulative = "all" }
"""
DAY = timedelta(1)


def total(rows):
    return sum(row["amount"] for row in rows) if rows else None


PLAIN = {
    "total": total,
    "visits": len,
    "per_visit": lambda rows: sum(row["units"] for row in rows) / len(rows),
    "mean": lambda rows: total(rows) / len(rows),
    "middle": lambda rows: statistics.median(row["amount"] for row in rows),
    "upper": lambda rows: sorted(row["units"] for row in rows)[-(-3 * len(rows) // 4) - 1],
    "buyers": lambda rows: len({row["buyer"] for row in rows}),
    "latest": lambda rows: max(row["kind"] for row in rows),
    "northern": lambda rows: total([row for row in rows if row["region"] == "north"]),
    "large": lambda rows: total([row for row in rows if row["units"] > 5]),
}


def month_back(first, last):
    is_whole = first.day == (last + DAY).day == 1
    return moved(first, -1, "month"), moved(last + DAY, -1, "month") - DAY if is_whole else moved(
        last, -1, "month"
    )


def quarter_to(last):
    return start_of("quarter", last), last


LOOKING_BACK = {
    "month_ago": ("total", month_back),
    "to_date": ("total", lambda first, last: quarter_to(last)),
    "to_date_before": ("total", lambda first, last: quarter_to(month_back(first, last)[1])),
    "buyers_10d": ("buyers", lambda first, last: (last - 9 * DAY, last)),
    "middle_10d": ("middle", lambda first, last: (last - 9 * DAY, last)),
    "ever": ("visits", lambda first, last: (date.min, last)),
}


def made_rows(is_zoned):
    chance = random.Random(18)
    for _ in range(500):
        moment = datetime(2023, 11, 1, tzinfo=UTC) + timedelta(minutes=chance.randrange(200 * 24 * 60))
        local, store = moment.astimezone(ZoneInfo(ZONE)), chance.choice([1, 2, 3, None])
        yield (
            {
                "sold_at": moment if is_zoned else local.replace(tzinfo=None),
                "store_id": store,
                "kind": chance.choice("ab"),
                "amount": Decimal(chance.randrange(100, 99999)) / 100,
                "units": chance.randrange(1, 9),
                "buyer": chance.randrange(40),
            },
            {"day": local.date(), "region": REGIONS.get(store)},
        )


def expected(rows, metrics, by, grain, period):
    days = [period.start + DAY * n for n in range((period.end - period.start).days + 1)]
    for label in {start_of(grain, day) for day in days} if grain else [None]:
        own = [day for day in days if not grain or start_of(grain, day) == label]
        for group in {tuple(row[name] for name in by) for row in rows}:
            values = []
            for metric in metrics:
                base, window = LOOKING_BACK.get(metric, (metric, lambda *ends: ends))
                first, last = window(own[0], own[-1])
                taken = [r for r in rows if first <= r["day"] <= last and tuple(r[n] for n in by) == group]
                values.append(PLAIN[base](taken) if taken else None)
            if any(value is not None for value in values):
                yield [*[label] * bool(grain), *group, *values]


@pytest.mark.parametrize("name", [case(name, id=name) for name in [*ENGINES, "files"]])
async def test_metrics_by_period_are_those_that_the_rows_give(name, request, tmp_path, open_service):
    # SQLite has no zones. A bare MariaDB lacks its tables of them, but Shanghai's offset is fixed.
    made = list(made_rows(is_zoned=name != "sqlite"))
    rows = [stored | known for stored, known in made]
    stores = pa.table({"id": list(REGIONS), "region": list(REGIONS.values())})
    (data := tmp_path / "data").mkdir()
    source = loaded(
        name, request, data, {"sales": pa.Table.from_pylist([each for each, _ in made]), "stores": stores}
    )
    (tmp_path / "shop.definitions.toml").write_text(DEFINITIONS, encoding="utf-8")
    service = open_service(f"timezone = '{ZONE}'\n[sources.shop]\n{source}timeout_s = 120")

    async def ask(metrics, **asked):
        reply = await service.call(
            "query_metrics", {"metrics": metrics} | {k: v for k, v in asked.items() if v}
        )
        return comparable(stored_rows(service, reply))

    for metrics in (list(PLAIN), ["total", *LOOKING_BACK]):
        for by, grain, period in [
            ([], None, "2024-02"),
            (["region"], "month", "2024-01..2024-04"),
            (["kind", "region"], "quarter", "2023-12-15..2024-04-10"),
            ([], "week", "2024-01-25..2024-03-05"),
            (["kind"], "day", "2024-03-27..2024-04-02"),
            ([], "year", "2023-11..2024-05"),
        ]:
            wanted = expected(rows, metrics, by, grain, read_period(period, date.today()))
            assert await ask(metrics, by=by, grain=grain, period=period) == comparable(wanted), (by, grain)

    compared = read_comparison("2024-03", "previous", date.today())
    now, before = (
        {row[0]: row[1:] for row in expected(rows, ["total", "to_date"], ["region"], None, each)}
        for each in (compared.now, compared.before)
    )
    wanted = [
        [
            region,
            *(
                x
                for a, b in zip(now[region], before[region], strict=True)
                for x in (a, b, a - b, (a - b) / b)
            ),
        ]
        for region in now
    ]
    assert await ask(["total", "to_date"], by=["region"], period="2024-03", compare="previous") == comparable(
        wanted
    )

    by_day = await ask(["visits"], grain="day", period="2024-02", compare="2024-01")
    january = {
        row[0].day: row[1]
        for row in expected(rows, ["visits"], [], "day", read_period("2024-01", date.today()))
    }
    assert {int(row[0][-2:]): row[2] for row in by_day if row[2]} == {
        d: n for d, n in january.items() if d <= 29
    }
