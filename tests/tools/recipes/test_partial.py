import random

import duckdb
import pytest
import sqlglot

from tests.support.desk import BY_NATION
from tests.support.http import Response
from tools.recipes.dependence import Known, known_after

TABLES = {
    "s": Known([("k", True), ("g", True), ("v", True)]),
    "t": Known([("k", True), ("w", True)]),
    "p": Known([("k", False), ("price", False)], has_rows=False),
}
JOIN = "FROM s LEFT JOIN p USING (k)"


def kept(sql, are_lookups):
    known = known_after(sqlglot.parse_one(sql, "duckdb"), TABLES, are_lookups)
    return " ".join(name for name, is_known in known.columns if is_known) if known.has_rows else None


@pytest.mark.parametrize(
    ("sql", "after_a_lookup", "otherwise"),
    [
        (f"SELECT * {JOIN}", "k g v", "k g v"),
        (f"SELECT k, coalesce(price, 0) AS c, price IS NULL AS n, c + v AS d {JOIN} ORDER BY c", "k", "k"),
        ("SELECT s.k, coalesce(s.g, p.k) AS c FROM s LEFT JOIN p ON s.k = p.k AND p.price > 0", "k", "k"),
        (f"SELECT k, w {JOIN} LEFT JOIN t USING (k)", "k w", "k w"),
        (f"SELECT s.k, w {JOIN} LEFT JOIN t ON t.k = price", "k", "k"),
        (
            f"SELECT g, sum(v) AS a, count(*) AS b, count(price) AS c, max(v) AS d {JOIN} GROUP BY g",
            "g a b d",
            "g d",
        ),
        (f"SELECT count(DISTINCT k) AS a, sum(v) FILTER (price > 0) AS b {JOIN}", "a", "a"),
        (f"SELECT k, price, sum(v) AS a {JOIN} GROUP BY ALL", "k a", None),
        (f"SELECT k, price, sum(v) AS a {JOIN} GROUP BY 1, 2", "k a", None),
        (f"SELECT k, rank() OVER (ORDER BY v) AS a, rank() OVER (ORDER BY price) AS b {JOIN}", "k a", "k"),
        (
            f"WITH j AS (SELECT * {JOIN}) SELECT count(*) AS a, min(v) AS b, min(price) AS c FROM j",
            "a b",
            "b",
        ),
        ("SELECT s.k, n FROM s LEFT JOIN (SELECT k, count(*) AS n FROM p GROUP BY k) c USING (k)", "k", "k"),
        ("SELECT k, (SELECT count(*) FROM p) AS a, k IN (SELECT k FROM p) AS b FROM s", "k", "k"),
        (
            "SELECT k, EXISTS (SELECT 1 FROM p WHERE p.k = s.k) AS a, (SELECT max(w) FROM t) AS b FROM s",
            "k b",
            "k b",
        ),
        (f"SELECT k, v {JOIN} UNION ALL SELECT k, price {JOIN}", "k", "k"),
        (f"SELECT k {JOIN} WHERE v > :least ORDER BY v LIMIT 3", "k", "k"),
        (f"SELECT price, sum(v) AS a {JOIN} GROUP BY price", None, None),
        (f"SELECT DISTINCT g, price {JOIN}", None, None),
        (f"SELECT k {JOIN} WHERE price IS NULL", None, None),
        (f"SELECT k, coalesce(price, 0) AS c {JOIN} WHERE c < 5", None, None),
        (f"SELECT g {JOIN} GROUP BY g HAVING count(price) = 0", None, None),
        (f"SELECT k {JOIN} QUALIFY row_number() OVER (ORDER BY price) = 1", None, None),
        (f"SELECT k, price {JOIN} ORDER BY 2 LIMIT 3", None, None),
        (f"SELECT k, price {JOIN} ORDER BY ALL LIMIT 3", None, None),
        (f"SELECT k, sum(v) OVER w AS a {JOIN} WINDOW w AS (PARTITION BY price)", None, None),
        (f"SELECT k {JOIN} JOIN t ON t.w = price", None, None),
        ("SELECT k FROM s JOIN p USING (k)", None, None),
        ("SELECT s.k FROM p LEFT JOIN s USING (k)", None, None),
        ("SELECT s.k FROM s FULL JOIN p USING (k)", None, None),
        ("SELECT k FROM s ANTI JOIN p USING (k)", None, None),
        ("SELECT k FROM s WHERE k NOT IN (SELECT k FROM p)", None, None),
        ("SELECT k FROM s UNION ALL SELECT k FROM p", None, None),
        (f"SELECT k, COLUMNS('pr.*') {JOIN}", None, None),
    ],
)
def test_only_what_cannot_depend_on_the_lost_rows_is_kept(sql, after_a_lookup, otherwise):
    assert (kept(sql, True), kept(sql, False)) == (after_a_lookup, otherwise)


def any_query(rng):
    def value():
        a, b = rng.choices(["s.k", "s.g", "s.v", "price", "p.k", "1"], k=2)
        forms = [a, a, a, f"coalesce({a}, {b})", f"{a} + {b}", f"CASE WHEN {a} > 1 THEN {b} ELSE 0 END"]
        return rng.choice([*forms, f"(SELECT count(*) FROM {rng.choice('sp')} x WHERE x.k = {a})"])

    def total():
        call = rng.choice(["sum({})", "count({})", "count(*)", "max({})", "count(DISTINCT {})", "median({})"])
        return call.format(value())

    join = rng.choice(["LEFT JOIN p USING (k)", "LEFT JOIN p ON p.k = s.k AND price > 1", "JOIN p USING (k)"])
    rest = f"FROM s {join} " + rng.choice(["", "", f"WHERE {value()} > 1"])
    inner = rng.choice(
        [
            f"SELECT {rng.choice(['', 'DISTINCT'])} {value()} AS a, {value()} AS b, {value()} AS c {rest}",
            f"SELECT {value()} AS a, {value()} AS b, {total()} AS c {rest} GROUP BY 1, 2",
            f"SELECT {total()} AS a, {total()} AS b, {total()} AS c {rest}",
            f"SELECT s.k AS a, rank() OVER (ORDER BY {value()}) AS b, sum({value()}) OVER () AS c {rest}",
        ]
    )
    outer = ["a, b, c FROM j", "a, sum(b) AS b, count(*) AS c FROM j GROUP BY a", "* FROM j WHERE b > 1"]
    return f"WITH j AS ({inner}) SELECT {rng.choice(outer)}"


@pytest.mark.parametrize("are_lookups", [True, False])
def test_what_is_kept_is_what_the_whole_data_gives(are_lookups):
    rng, compared = random.Random(21), 0
    prices = "(1, 5), (2, 1), (4, 2)" if are_lookups else "(1, 5), (1, 3), (2, 1), (2, 2), (2, 7)"
    with duckdb.connect() as whole, duckdb.connect() as without:
        for each, kept_rows in ((whole, "true"), (without, "false")):
            each.execute(
                "CREATE TABLE s AS FROM (VALUES (1, 1, 3), (1, 2, 4), (2, 2, 1), (3, 1, 9)) t(k, g, v)"
            )
            each.execute(f"CREATE TABLE p AS FROM (VALUES {prices}) t(k, price) WHERE {kept_rows}")
        for sql in (any_query(rng) for _ in range(250)):
            if names := kept(sql, are_lookups):
                select = "SELECT" if are_lookups else "SELECT DISTINCT"
                query = f"{select} {names.replace(' ', ', ')} FROM ({sql}) ORDER BY ALL"
                assert without.sql(query).fetchall() == whole.sql(query).fetchall(), sql
                compared += 1
    assert compared > 25


async def replayed_without_prices(desk, markdown, *queries):
    handles = {"s": await desk.sql(BY_NATION), "p": await desk.handle("http_api", url="prices")}
    for name, query in zip("jk", queries, strict=False):
        handles[name] = await desk.sql(query.format(**handles))
    saved = await desk.save(markdown, **handles)
    desk.site.routes["/prices"] = Response(status=403)
    return await desk.call("run_recipe", name=saved["report"])


async def test_a_left_joined_source_blanks_only_its_own_columns(desk):
    reply = await replayed_without_prices(
        desk,
        "{{@j.n[nation=PERU]}} at {{@j.price[nation=PERU]}}; {{@k.orders}} worth {{@k.worth}}."
        "\n\n{{table @j}}",
        "SELECT nation, n, coalesce(price, 0) AS price FROM {s} LEFT JOIN {p} USING (nation) ORDER BY 1",
        "SELECT sum(n) AS orders, coalesce(sum(n * price), 0) AS worth FROM {j}",
    )
    assert desk.text(reply).startswith("2 at —; 4 worth —.")
    table = desk.report(reply).blocks[1]
    assert [[run.text for cell in row[:2] for run in cell] for row in table.rows] == [
        ["CHILE", "1"],
        ["O'Neil", "1"],
        ["PERU", "2"],
    ]
    assert "0" not in str([[run.text for run in row[2]] for row in table.rows])
    assert (reply["sources_used"], reply["sources_total"]) == (1, 2)
    assert [each["source"] for each in reply["missing"]] == ["prices"]
    assert reply["held_back"]
    assert "changed" not in reply
    assert not desk.report(reply).evidence[0].complete


async def test_a_count_over_a_join_that_repeated_rows_is_blank(desk):
    desk.site.routes["/prices"] += [{"nation": "PERU", "price": 32}]
    reply = await replayed_without_prices(
        desk,
        "{{@k.offers}}, {{@k.nations}}",
        "SELECT nation FROM {s} LEFT JOIN {p} USING (nation)",
        "SELECT count(*) AS offers, count(DISTINCT nation) AS nations FROM {j}",
    )
    assert desk.text(reply) == "—, 3"


async def test_a_filter_on_a_blank_column_gives_no_rows_at_all(desk):
    reply = await replayed_without_prices(
        desk,
        "{{@k.unpriced}}",
        "SELECT nation, price FROM {s} LEFT JOIN {p} USING (nation)",
        "SELECT count(*) AS unpriced FROM {j} WHERE price IS NULL",
    )
    assert desk.text(reply) == "—"


async def test_a_source_that_has_never_answered_is_left_out_by_the_query_alone(desk):
    desk.site.routes["/prices"] = Response(status=403)
    (desk.folder / "recipes").mkdir()
    (desk.folder / "recipes" / "own.toml").write_text(f"""
        format = 1
        title = "Own"
        markdown = "{{{{j.n[nation=PERU]}}}}, {{{{j.worth[nation=PERU]}}}}"
        [[steps]]
        name = "sales"
        tool = "sql_query"
        query = "{BY_NATION}"
        [[steps]]
        name = "offers"
        tool = "http_api"
        url = "prices"
        [[steps]]
        name = "dear"
        tool = "sql_query"
        query = "SELECT * FROM offers WHERE price > 40"
        [[steps]]
        name = "j"
        tool = "sql_query"
        query = "SELECT nation, n, n * coalesce(price, 0) AS worth FROM sales LEFT JOIN dear USING (nation)"
    """)
    assert desk.text(await desk.call("run_recipe", name="own")) == "2, —"
