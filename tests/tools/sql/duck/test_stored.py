import os
import threading
from decimal import Decimal

import duckdb
import pytest

from tools.core.problem import Problem
from tools.sql.duck import instance
from tools.sql.duck.guard import UNSAFE_FUNCTION
from tools.sql.duck.stored import handles_in


@pytest.mark.parametrize(
    ("sql", "handles"),
    [
        ("SELECT r_comment, r_regionkey FROM region ORDER BY r_comment, r_regionkey", ""),
        ("SELECT * FROM r_2aaaa a JOIN R_2BBBB b ON a.x = b.r_comment, r_2cccc", "r_2aaaa r_2bbbb r_2cccc"),
        ('FROM "r_2aaaa" SELECT a, r_comment', "r_2aaaa"),
        ("SELECT DISTINCT x FROM r_2aaaa UNION SELECT x FROM r_2aaaa", "r_2aaaa"),
        ("SELECT * FROM (r_2aaaa JOIN r_2bbbb USING (a, r_comment))", "r_2aaaa r_2bbbb"),
        ("SELECT * FROM (SELECT a, r_comment FROM region) t, r_2aaaa", "r_2aaaa"),
        ("SELECT * FROM generate_series(1, 3) WITH ORDINALITY, r_2aaaa", "r_2aaaa"),
        ("SELECT * FROM t JOIN u ON t.window = u.x, r_2aaaa", "r_2aaaa"),
        ("SELECT trim(' ' FROM r_comment), extract(year FROM r_created) FROM region", ""),
        ("SELECT 1 FROM region WHERE a IS DISTINCT FROM r_comment", ""),
        ("SELECT 'FROM r_2aaaa' -- FROM r_2bbbb", ""),
        ("SELECT * FROM sales.r_orders, r_schema.t", ""),
        ("WITH r_totals(a) AS (FROM r_2aaaa), r_other AS (SELECT 1) FROM r_totals, r_other", "r_2aaaa"),
        ("SUMMARIZE r_2aaaa", "r_2aaaa"),
        ("DESCRIBE TABLE r_2aaaa", "r_2aaaa"),
        ("PIVOT r_2aaaa ON a, r_comment USING sum(b)", "r_2aaaa"),
        ("FROM (UNPIVOT r_2aaaa ON a, r_comment)", "r_2aaaa"),
        ("FROM a: r_2aaaa", "r_2aaaa"),
        ("SELECT 1 FROM t JOIN u ON a IN (1, r_comment) ORDER BY f(a) DESC, r_comment", ""),
    ],
)
def test_only_a_name_in_table_position_is_a_handle(sql, handles):
    assert handles_in(sql) == handles.split()


def test_two_results_join_with_exact_decimals_and_bound_parameters(desk):
    sales = desk.put(who=["O'Neil", "O'Neil", "李雷"], total=[Decimal("0.10"), Decimal("0.20"), Decimal(9)])
    people = desk.put(who=["O'Neil", "李雷"], city=["Lima", "北京"])
    both = f"{sales} JOIN {people} USING (who)"
    sql = f"SELECT city, sum(total), count(*) FROM {both} WHERE who = :who GROUP BY 1"
    assert desk.rows(sql, {"who": "O'Neil"}) == [["Lima", "0.30", 2]]


@pytest.mark.parametrize(
    ("expression", "cell"),
    [
        ("sum(7)", 7),
        ("18446744073709551613::HUGEINT", "18446744073709551613"),
        ("170141183460469231731687303715884105727::HUGEINT", "170141183460469231731687303715884105727"),
        ("340282366920938463463374607431768211455::UHUGEINT", "340282366920938463463374607431768211455"),
        ("'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::UUID", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
        ("INTERVAL 1 MONTH", "1 month"),
        ("[INTERVAL 1 MONTH]", "[1 month]"),
        ("'infinity'::DATE", "infinity"),
        ("'-infinity'::TIMESTAMP", "-infinity"),
        ("'infinity'::TIMESTAMP_NS", "infinity"),
        ("['infinity'::DATE]", "[infinity]"),
        ("TIMESTAMP_NS '2024-01-01 00:00:00.123456789'", "2024-01-01 00:00:00.123456789"),
        ("DATE '9999-12-31'", "9999-12-31"),
        ("TIME '24:00:00'", "24:00:00"),
        ("'12:00:00+02'::TIMETZ", "12:00:00+02"),
        ("'101'::BIT", "101"),
        ("'b'::ENUM('a', 'b')", "b"),
        ("union_value(a := 1)", "1"),
        ("{'a': [1, 2]}", {"a": [1, 2]}),
        ("[1, 2]::INT[2]", [1, 2]),
        ("NULL", None),
    ],
)
def test_a_value_is_the_same_when_stored_and_when_queried_again(desk, expression, cell):
    first = desk.run(f"SELECT {expression} AS cell")
    assert desk.rows(f"SELECT {expression}") == desk.rows(f"FROM {first.handle}") == [[cell]]


def test_an_empty_result_keeps_its_columns_even_two_of_one_name(desk):
    result = desk.run("SELECT 1 AS a, sum(2) AS a, INTERVAL 1 DAY AS b HAVING false")
    assert (result.schema.names, result.origin.count) == (["a", "a_2", "b"], 0)
    assert desk.rows(f"SELECT count(*) FROM {result.handle}") == [[0]]


def test_days_follow_the_zone_of_the_call(desk, other_desk):
    sql = "SELECT (TIMESTAMPTZ '2024-03-01 20:00:00+00')::DATE"
    assert [other_desk.rows(sql), desk.rows(sql)] == [[["2024-03-02"]], [["2024-03-01"]]]


def test_a_running_query_shows_its_tables_to_no_other(desk, other_desk):
    handle = desk.put(n=range(200_000))
    running = desk.source(f"FROM {handle}").query(f"FROM {handle}", desk.context).batches
    next(running)
    for each in (desk, other_desk):
        assert each.rows("SHOW ALL TABLES") == []
        with pytest.raises(Problem, match="cannot reach files"):
            each.rows(f"FROM '{desk.store.path(handle)}'")
    running.close()


@pytest.mark.skipif(os.name == "nt", reason="Windows removes no file that is being read")
def test_pruning_harms_no_running_query_and_is_named_to_a_later_one(desk):
    handle = desk.put(n=range(300_000))
    source = desk.source(f"FROM {handle}")
    batches = source.query(f"FROM {handle} UNION ALL FROM {handle}", desk.context).batches
    count = len(next(batches))
    desk.store.path(handle).unlink()
    assert count + sum(map(len, batches)) == 600_000
    with pytest.raises(Problem, match=f"no stored result {handle}"):
        source.fetch(f"FROM {handle}", desk.context)


@pytest.mark.parametrize(
    "sql",
    [
        "FROM enable_logging()",
        "FROM \"Query\"('SELECT 1')",
        "FROM read_text('a')",
        "FROM 'a.csv'",
        "SET threads = 1",
    ],
)
def test_reaching_beyond_the_tables_is_refused(desk, sql):
    with pytest.raises(Problem) as raised:
        desk.run(sql)
    assert raised.value.kind == "refused"


def test_every_table_function_of_this_duckdb_is_refused_or_known_to_be_harmless():
    sql = "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type LIKE 'table%'"
    allowed = {
        name for (name,) in duckdb.connect().sql(sql).fetchall() if not UNSAFE_FUNCTION.fullmatch(name)
    }
    assert {name for name in allowed if not name.startswith(("duckdb_", "pragma_"))} == {
        *("generate_series", "range", "repeat", "repeat_row", "unnest", "summary", "json_each", "json_tree"),
        *("histogram", "histogram_values", "icu_calendar_names", "pg_timezone_names"),
        *("test_all_types", "test_vector_types"),
    }


def test_a_table_name_reaches_no_python_variable(desk):
    with pytest.raises(Problem, match="Table with name statement does not exist"):
        desk.run("FROM statement")


def test_a_stopped_query_ends_as_a_timeout(desk):
    threading.Timer(0.1, desk.context.deadline.stop).start()
    with pytest.raises(Problem) as raised:
        desk.run("SELECT sum(range) FROM range(1000000000000)")
    assert raised.value.kind == "timeout"


def test_an_error_after_many_rows_is_a_bad_request_and_stores_nothing(desk):
    with pytest.raises(Problem, match="Could not convert") as raised:
        desk.run("SELECT (CASE WHEN range < 3000000 THEN '1' ELSE 'x' END)::INT FROM range(3000001)")
    assert (raised.value.kind, list(desk.store.folder.iterdir())) == ("bad_request", [])


@pytest.mark.parametrize("opening", ["", "EXPLAIN ANALYZE", "EXPLAIN (FORMAT json, ANALYZE)"])
def test_planning_finds_a_wrong_name_without_running_the_query(desk, opening):
    handle = desk.put(total=[1])
    source = desk.source(f"FROM {handle}")
    source.plan(f"{opening} SELECT error('ran') FROM {handle}", desk.context)
    with pytest.raises(Problem, match="totl"):
        source.plan(f"{opening} SELECT totl FROM {handle}", desk.context)


def test_a_join_larger_than_memory_spills_and_what_cannot_spill_says_so(desk, monkeypatch):
    monkeypatch.setattr(instance, "MEMORY_LIMIT", "64MB")
    wide = f"(SELECT range AS n, '{'x' * 200}' || range AS pad FROM range(500000))"
    sql = f"SELECT count(*) FROM {wide} a JOIN {wide} b USING (n) WHERE a.pad >= b.pad"
    assert desk.rows(sql) == [[500_000]]
    assert len(list(desk.context.folder.glob("spill-*"))) == 1
    with pytest.raises(Problem, match="more than 64MB of memory"):
        desk.run(f"SELECT median(pad), mode(pad) FROM {wide}")
