import json
from decimal import Decimal

import pytest

from tests.support.environment import shared
from tests.support.http import Response
from tools.results.store import Store


def recorded(name):
    return json.loads(shared(f"data/api/{name}.json").read_text(encoding="utf-8"))


def typed(body, media_type="application/json"):
    return Response(body.encode() if isinstance(body, str) else body, headers={"Content-Type": media_type})


async def test_githubs_link_header_is_followed_to_another_path(site, api):
    pages = recorded("github_paginate_issues")

    def replay(request):
        each = pages[int(request.query.get("page", 1)) - 1]
        link = each["headers"]["link"].replace("https://api.github.com", site.url)
        return Response(each["response"], headers={"Link": link})

    site.routes["*"] = replay
    reply = await api(base="/repos/")("octokit-fixture-org/paginate-issues/issues?per_page=3")
    assert (reply["stored"]["number"], reply["complete"]) == (list(range(13, 0, -1)), True)
    assert site.requests[-1].path == "/repositories/1000/issues"


@pytest.mark.parametrize(
    ("name", "part", "count", "whole", "column", "first"),
    [
        ("github_get_repository", "response", 1, True, "owner_login", "octokit-fixture-org"),
        ("github_search_issues", "response", 2, True, "number", 2),
        ("worldbank_countries", "body", 2, False, "region_id", "LCN"),
        ("worldbank_gdp", "body", 50, False, "country_value", "Arab World"),
        ("searxng_search", None, 6, True, "template", "default.html"),
        ("brave_web_2", None, 20, False, "language", "en"),
    ],
)
async def test_recorded_replies_give_their_records(site, api, name, part, count, whole, column, first):
    site.routes["/items"] = recorded(name)[0][part] if part else recorded(name)
    reply = await api()()
    assert (reply["result_count"], reply["complete"], reply["stored"][column][0]) == (count, whole, first)


async def test_geojson_gives_one_row_per_feature(site, api):
    site.routes["/items"] = typed(shared("data/api/usgs_earthquakes.geojson").read_bytes())
    reply = await api()()
    assert (reply["result_count"], reply["complete"]) == (1707, True)
    assert reply["stored"]["properties_mag"][:2] == [2, Decimal("1.6")]


async def test_recorded_errors_are_errors_even_with_status_200(site, api):
    site.routes["/bank"] = recorded("worldbank_gdp")[-1]["body"]
    site.routes["/hub"] = Response(recorded("github_errors")[0]["response"], 422)
    call = api('paging = { style = "page" }')
    for url, kind, words in (
        ("bank", "unavailable", "value is not valid"),
        ("hub", "bad_request", "Validation"),
    ):
        error = (await call(url))["error"]
        assert (error["kind"], words in error["message"]) == (kind, True)


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ({"ok": False, "error": "invalid_auth"}, "unavailable"),
        ([{"errorCode": "INVALID_SESSION_ID", "message": "Session expired or invalid"}], "unavailable"),
        ({"Note": "Our standard frequency is 5 calls per minute."}, "unavailable"),
        ({"job_id": "j1", "status": "failed"}, "unavailable"),
        ({"errors": [{"message": "No field x"}], "data": None}, "unavailable"),
        ({"status": "error", "message": "Rate limit reached", "results": []}, "unavailable"),
        ({"code": 40001, "msg": "参数错误", "data": None}, "unavailable"),
        ({"code": 401, "msg": "认证失败", "rows": [], "total": 0}, "unavailable"),
        ({"error_code": 10001, "result": None}, "unavailable"),
        ({"status": "0", "info": "INVALID_USER_KEY", "infocode": "10001"}, "unavailable"),
        ({"status": "0", "info": "INVALID_USER_KEY"}, "unavailable"),
        ({"code": 40001, "msg": "令牌已过期"}, "unavailable"),
        ({"retCode": "E12", "retMsg": "Not successful", "list": [], "traceId": "t"}, "unavailable"),
        ({"message": "API rate limit exceeded", "data": []}, "unavailable"),
        ({"code": 0, "msg": "签名错误", "data": None}, "unavailable"),
        ({"meta": {"code": 403}, "data": []}, "unavailable"),
        ({"code": 401, "message": "Sign in", "data": {"url": "/login"}}, "unavailable"),
        ({"Response": {"Error": {"Code": "AuthFailure", "Message": "No"}, "RequestId": "r"}}, "unavailable"),
        ("<html>Sign in</html>", "unavailable"),
        (typed('[{"a": "Köln"}]'.encode("cp1252")), "unavailable"),
        (Response(status=403), "unavailable"),
        (Response(status=404), "bad_request"),
    ],
)
async def test_a_failure_is_never_stored_as_data(site, api, body, kind):
    site.routes["/items"] = body
    assert (await api()())["error"]["kind"] == kind


@pytest.mark.parametrize(
    ("body", "stored"),
    [
        ({"code": 0, "msg": "ok", "data": {"list": [{"a": 1}], "total": 1}}, {"a": [1]}),
        ({"hits": {"total": {"value": 1}, "hits": [{"_source": {"a": 1}}]}}, {"_source_a": [1]}),
        ({"orders": [{"a": 1}], "links": [{"rel": "self"}, {"rel": "up"}], "error": None}, {"a": [1]}),
        ({"id": 7, "total": 59, "items": [{"a": 1}]}, {"id": [7], "total": [59], "items": ['[{"a":1}]']}),
        ({"id": 7, "status": "error"}, {"id": [7], "status": ["error"]}),
        ({"name": "x", "tags": ["a"]}, {"name": ["x"], "tags": ['["a"]']}),
        ({"data": {"a": 1}}, {"a": [1]}),
        ({"mon": {"a": 1}, "tue": {"a": 2}}, {"key": ["mon", "tue"], "a": [1, 2]}),
        ({"name": "x", "tags": []}, {"name": ["x"], "tags": ["[]"]}),
        ({"status": "ok", "orders": []}, {"value": []}),
        ([], {"value": []}),
        ({"code": 0, "msg": "暂无数据", "data": []}, {"value": []}),
        ({"status": "1", "info": "OK", "count": "0", "pois": []}, {"value": []}),
        ({"status": "ZERO_RESULTS", "results": []}, {"value": []}),
        ({"code": 0, "msg": "success", "data": {"has_more": False, "page_token": ""}}, {"value": []}),
        ({"code": "PE", "name": "Peru"}, {"code": ["PE"], "name": ["Peru"]}),
        ({"success": True, "code": 1, "message": "Orders retrieved", "data": []}, {"value": []}),
        ({"dimensionHeaders": [{"name": "city"}], "kind": "analyticsData#runReport"}, {"value": []}),
        ({"number": 1, "after": "2026-01-01", "plan": {"next_amount": 5}, "data": [{"a": 1}]}, {"a": [1]}),
        ({"total": 42}, {"total": [42]}),
        ({"next_update": "2026-01-02", "utc_offset": 3600, "token": "USDC", "data": [{"a": 1}]}, {"a": [1]}),
        ({"data": [{"a": 1}], "pagination": {"page": 1, "limit": 50, "sort": "a"}}, {"a": [1]}),
        ({"data": [{"a": 1}], "account": {"total": 500}, "other": {"next": "/x", "rows": [{}]}}, {"a": [1]}),
        ({"lat": 5, "hourly": {"t": [1, 2], "c": [3, 4]}}, {"t": [1, 2], "c": [3, 4]}),
        (typed('[{"a": "北京"}]'.encode("utf-16")), {"a": ["北京"]}),
        ([1, 2], {"value": [1, 2]}),
        ([{"a": 1}, None], {"a": [1, None]}),
        ([{"a": {"b": 1}, "a_b": 2, "A_B": 3}], {"a_b_3": [1], "a_b_2": [2], "A_B": [3]}),
        ([{"a": None}, {"a": {"b": 1}}, {"a": "x"}], {"a_b": [None, 1, None], "a": [None, None, "x"]}),
        (typed('[{"a": "\\ud83d", "b": NaN}]'), {"a": ["?"], "b": [None]}),
        (typed('{"a": 1}\r\n\r\n{"a": 2}\r\n', "text/plain"), {"a": [1, 2]}),
        (typed('{"data": [1]}\n', "application/x-ndjson"), {"data": ["[1]"]}),
        (typed('\ufeff[{"a": 1}]'), {"a": [1]}),
        (
            typed("城市,zip\n北京,007\n".encode("gbk"), "text/csv; charset=gbk"),
            {"城市": ["北京"], "zip": ["007"]},
        ),
        (typed("a;b\n1;x\n", "application/octet-stream"), {"a": [1], "b": ["x"]}),
    ],
)
async def test_records_are_found_and_flattened(site, api, body, stored):
    site.routes["/items"] = body
    reply = await api()()
    assert (reply["stored"], reply["complete"]) == (stored, True)


@pytest.mark.parametrize(
    "body", [{"status": "QUEUED", "data": []}, {"code": 7, "result": None}, {"state": "RUNNING", "rows": []}]
)
async def test_an_unknown_status_beside_no_records_is_not_whole(site, api, body):
    site.routes["/items"] = body
    reply = await api()()
    assert (reply["result_count"], reply["complete"], "unknown status" in reply["said"]) == (0, False, True)


@pytest.mark.parametrize("headers", [{}, {"Location": "/job"}])
async def test_an_answer_that_is_still_being_prepared_is_waited_for(site, api, headers):
    site.routes["*"] = lambda _: [{"a": 1}] if len(site.requests) > 2 else Response({}, 202, headers)
    reply = await api()()
    assert (reply["stored"], reply["complete"]) == ({"a": [1]}, True)
    assert site.requests[-1].path == headers.get("Location", "/items")


async def test_an_answer_that_is_never_ready_is_a_timeout(site, api):
    site.routes["/items"] = Response({"state": "queued"}, 202)
    error = (await api("timeout_s = 0.5")())["error"]
    assert (error["kind"], "wait_s" in error["hint"]) == ("timeout", True)


async def test_records_picks_a_list_and_a_wrong_path_gets_the_nearest(site, api):
    site.routes["/items"] = {"data": [{"a": 1}], "extra": {"people": [{"b": 2}]}}
    call = api()
    assert "extra.people" in (await call())["said"]
    assert (await call(records="extra.people"))["stored"] == {"b": [2]}
    assert (await call(records="."))["columns"] == ["data", "extra_people"]
    assert (await call(records="extra.peple"))["error"]["hint"] == "Did you mean extra.people?"


async def test_records_that_come_with_an_error_are_not_whole(site, api):
    site.routes["/items"] = {"data": {"users": [{"a": 1}]}, "errors": [{"message": "One shard failed"}]}
    reply = await api()()
    assert (reply["stored"], reply["complete"]) == ({"a": [1]}, False)


async def test_numbers_stay_exact(site, api):
    site.routes["/items"] = typed(
        f'[{{"a": 9007199254740993, "b": {10**25}, "c": 1234567890123456.7891, "d": {10**45}}}]'
    )
    assert (await api()())["rows"] == [
        ["9007199254740993", str(10**25), "1234567890123456.7891", str(10**45)]
    ]


@pytest.mark.parametrize("batch_bytes", [1, 10**6])
async def test_a_field_may_appear_or_change_type_on_a_later_page(site, api, monkeypatch, batch_bytes):
    monkeypatch.setattr("tools.sources.api.reading._BATCH_BYTES", batch_bytes)
    site.routes["/items"] = Response([{"n": 1, "s": 1, "e": None}], headers={"Link": "</more>; rel=next"})
    site.routes["/more"] = [{"n": 2.5, "s": "x", "e": 3, "late": {"a": True}}]
    assert (await api()())["stored"] == {
        "n": [1, Decimal("2.5")],
        "s": ["1", "x"],
        "e": [None, 3],
        "late_a": [None, True],
    }


@pytest.mark.parametrize(
    "body",
    [
        {"总数": 90, "数据": [{"id": 1}]},
        {"_shards": {"total": 5, "failed": 2}, "hits": {"total": {"value": 1}, "hits": [{"_id": "a"}]}},
        {
            "data": {
                "orders": {"nodes": [{"id": 1, "lines": {"nodes": [], "pageInfo": {"hasNextPage": True}}}]}
            }
        },
    ],
)
async def test_a_reply_that_says_it_holds_a_part_is_not_whole(site, api, body):
    site.routes["/items"] = body
    reply = await api()()
    assert (reply["result_count"], reply["complete"]) == (1, False)


async def test_a_cursor_path_that_the_reply_lacks_does_not_end_the_paging_in_silence(site, api):
    site.routes["/items"] = {"data": [{"id": n} for n in range(20)]}
    reply = await api()(paging={"style": "cursor", "param": "after", "path": "meta.nxt"})
    assert (reply["complete"], "meta.nxt" in reply["said"]) == (False, True)


async def test_a_csv_replys_cells_give_their_currency(site, api):
    site.routes["/items"] = typed("shop,paid\nYork,€5\n", "text/csv; charset=utf-8")
    call = api()
    handle = (await call())["result"]
    origin = Store(next(call.service.home.rglob("results"))).get(handle).origin
    assert origin.meanings["paid"].format == "EUR"
