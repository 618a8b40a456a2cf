import csv
import sqlite3
from contextlib import closing

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.environment import shared
from tests.support.feedback import stored, text_source, write_csv, write_feedback
from tools.core.problem import Problem
from tools.text.query import parse

TEXTS = [
    "My card arrived late",
    "The late fee on cards",
    "It isn't working",
    "配送员很好",
    "很配，送得快",
    "ＶＩＰ配送太慢",
    "",
    "Café top-up declined",
    "不好吃",
    "好吃，就是慢",
    "iPhone15 on v2.3",
]


@pytest.fixture
def service(open_service, tmp_path):
    write_csv(tmp_path / "feedback.csv", ["id", "body"], enumerate(TEXTS))
    return open_service(text_source())


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("배송", [0, 1]),
        ('"배송이 늦어요"', [0]),
        ("C++", [4, 6]),
        ("c#", [5, 6]),
        ("+C++ -C#", [4]),
        ("C", [3]),
        ("ส่ง", [7]),
    ],
)
async def test_a_word_is_found_before_its_ending_and_keeps_its_signs(open_service, tmp_path, query, ids):
    texts = [
        "배송이 늦어요",
        "빠른배송은 좋다",
        "배 송이버섯",
        "vitamin C",
        "in C++17",
        "C#开发",
        "C++/C#",
        "จัดส่งช้า",
    ]
    write_csv(tmp_path / "feedback.csv", ["id", "body"], enumerate(texts))
    reply = await open_service(text_source()).call("search_text", {"query": query})
    assert sorted(row[0] for row in reply["rows"]) == ids


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("arriving", [0]),
        ("the CARD", [0, 1]),
        ('"late fee"', [1]),
        ("“late fee” card", [1]),
        ('"fee late"', []),
        ('"late fee" OR "arrived late"', [0, 1]),
        ("late -fee", [0]),
        ("late NOT fee", [0]),
        ("card AND fee", [1]),
        ("card +arrived", [0]),
        ("card_arrival", [0, 1]),
        ('"not working"', [2]),
        ("isn't", [2]),
        ("cafe", [7]),
        ("top-up", [7]),
        ("vip", [5]),
        ("配送", [3, 5]),
        ("慢", [5, 9]),
        ("不好吃", [8]),
        ("配送的速度太慢了", [3, 5]),
        ('"很配，送得快。"', [4]),
        ('body:fee^2 (late ["', [0, 1]),
        ("iphone", [10]),
        ("+2.3 +iphone15", [10]),
        ("decl* work*", [2, 7]),
        ("fee/declined", [1, 7]),
        ("(fee OR declined) AND card", [1]),
        ('card AND ("arrived late" OR declined)', [0]),
        ("late -(fee OR zebra)", [0]),
        ("fee OR arrived AND NOT my", [1]),
        ("fee (declined)", [1, 7]),
        ("zebra", []),
    ],
)
async def test_a_query_finds_exactly_its_rows(service, query, ids):
    reply = await service.call("search_text", {"query": query})
    assert sorted(stored(service, reply, "id")) == ids
    assert (reply["matches"], reply["columns"]) == (len(ids), ["id", "body", "score"])


async def test_and_mixed_with_or_is_refused_rather_than_miscounted(service):
    reply = await service.call("search_text", {"query": "(late AND fee) OR declined"})
    assert reply["error"]["hint"] == "Write (late OR slow) AND delivery."


async def test_the_sheet_that_has_the_text_is_read(open_service, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Notes").write_column(0, 0, ["About", "Exported in March"])
        book.add_worksheet("Reviews").write_column(0, 0, ["Body", "late"])
    reply = await open_service(text_source(path="book.xlsx")).call("search_text", {"query": "late"})
    assert (reply["matches"], reply["complete"]) == (1, True)


async def test_a_small_export_is_listed_with_its_columns_and_size(service):
    (listed,) = (await service.call("list_tables", {}))["sources"]
    assert (listed["columns"], listed["rows"]) == (["id", "body"], 11)


async def test_a_top_row_is_a_whole_ranking_and_says_how_many_matched(service):
    reply = await service.call("search_text", {"query": "late fee", "limit": 1})
    assert (reply["rows"][0][0], reply["matches"], reply["complete"]) == (1, 2, True)
    assert "best 1 of 2 matches" in reply["notes"][0]
    assert "1 have all" in reply["notes"][0]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"query": "?!"}, "no word"),
        ({"query": "-late"}, "no word"),
        ({"query": "late " * 500}, "limit is 2000"),
        ({"query": "late", "limit": 0}, "above 0"),
        ({"query": "late", "column": "bdy"}, "Did you mean body?"),
        ({"query": "late", "source": "r_9zzzzz"}, "no stored result"),
    ],
)
async def test_a_mistake_names_its_cause(service, arguments, said):
    error = (await service.call("search_text", arguments))["error"]
    assert error["kind"] == "bad_request"
    assert said in f"{error['message']} {error['hint']}"


async def test_a_missing_file_is_an_outage(open_service):
    error = (await open_service(text_source()).call("search_text", {"query": "late"}))["error"]
    assert error["kind"] == "unavailable"
    assert "feedback.csv" in error["message"]


async def test_a_file_with_only_its_header_gives_nothing(open_service, tmp_path):
    write_csv(tmp_path / "feedback.csv", ["id", "body"], [])
    service = open_service(text_source())
    assert (await service.call("search_text", {"query": "late"}))["matches"] == 0
    assert (await service.call("find_themes", {}))["result_count"] == 0


async def test_the_sources_own_score_column_is_kept(open_service, tmp_path):
    write_csv(tmp_path / "feedback.csv", ["Score", "body"], [(5, "late")])
    reply = await open_service(text_source()).call("search_text", {"query": "late"})
    assert (reply["columns"], reply["rows"][0][0]) == (["source_Score", "body", "score"], 5)


async def test_a_stored_result_is_searched_and_its_gap_carries_over(open_service, tmp_path):
    write_feedback(tmp_path / "feedback.csv")
    service = open_service("limits.max_rows = 15\n" + text_source())
    cut = await service.call("find_themes", {})
    reply = await service.call("search_text", {"query": "invoice", "source": cut["result"], "column": "body"})
    assert (stored(service, reply, "id"), reply["complete"]) == ([13, 14, 15], False)
    unclear = await service.call("search_text", {"query": "invoice", "source": cut["result"]})
    assert unclear["error"]["hint"] == "Use one of: topic, body, theme."


@pytest.mark.parametrize(("keys", "after"), [("", [2]), ("refresh_s = 60", [1])])
async def test_a_query_on_a_database_follows_its_rows(open_service, tmp_path, keys, after):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
        db.executescript("CREATE TABLE notes (id INTEGER, body TEXT); INSERT INTO notes VALUES (1, 'late')")
        service = open_service(
            "[sources.shop]\nkind = 'sql'\nurl = 'sqlite:///shop.db'\n"
            f"[sources.notes]\nkind = 'text'\nsource = 'shop'\nquery = 'SELECT * FROM notes'\n{keys}"
        )
        assert stored(service, await service.call("search_text", {"query": "late"}), "id") == [1]
        db.executescript("DELETE FROM notes; INSERT INTO notes VALUES (2, 'late again'), (3, NULL)")
    assert stored(service, await service.call("search_text", {"query": "late"}), "id") == after


async def test_every_chinese_review_that_holds_a_word_is_found(open_service):
    path = shared("data/feedback/waimai_10k.csv")
    reviews = [row["review"] for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines())]
    service = open_service(f"[sources.reviews]\nkind = 'text'\npath = '{path}'")
    for word in ("配送", "难吃", "辣", "不好吃", "送餐员", "宫保鸡丁"):
        reply = await service.call("search_text", {"query": word, "limit": 10**12})
        assert sorted(stored(service, reply, "review")) == sorted(r.strip() for r in reviews if word in r)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.sampled_from([*'"+-_()*，“ \n配送的é', "OR", "NOT", "AND", "the", "n't"]) | st.text(max_size=3)
    )
)
def test_any_query_has_something_to_match_or_is_refused(pieces):
    try:
        query = parse("".join(pieces))
    except Problem as problem:
        assert problem.kind == "bad_request"
    else:
        assert query.having("any", "required")
        assert all(clause.phrases and all(p.tokens for p in clause.phrases) for clause in query.clauses)


async def test_json_and_each_sheet_of_a_workbook_are_searched(open_service, tmp_path):
    (tmp_path / "a.json").write_text('{"items": [{"by": {"id": 7}, "body": "late"}]}', encoding="utf-8")
    reply = await open_service(text_source(path="a.json")).call("search_text", {"query": "late"})
    assert (reply["columns"][0], reply["rows"][0][0]) == ("by_id", 7)
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        for name in ("May", "June"):
            book.add_worksheet(name).write_column(0, 0, ["body", f"late in {name}"])
    for keys, month, complete in (("sheet = 'June'", "June", True), ("", "May", False)):
        reply = await open_service(text_source(keys, "a.xlsx")).call("search_text", {"query": "late"})
        assert (reply["rows"][0][0], reply["complete"]) == (f"late in {month}", complete)


async def test_a_named_encoding_is_used(open_service, tmp_path):
    (tmp_path / "feedback.csv").write_text("id,body\n1,送貨太慢", encoding="big5")
    reply = await open_service(text_source("encoding = 'big5'")).call("search_text", {"query": "送貨"})
    assert reply["rows"][0][:2] == [1, "送貨太慢"]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("encoding = 'gbq'", "gbq is not an encoding"),
        ("index = 'tickets'", "index needs url"),
        ("source = 'shop'\nquery = 'SELECT 1'", "give one of path"),
    ],
)
async def test_a_wrong_setting_is_named(open_service, keys, said):
    reply = await open_service(text_source(keys)).call("search_text", {"query": "late"})
    assert said in reply["error"]["message"]
