import asyncio
import time

import pytest
from mcp_types import ElicitResult

from tests.support.http import Response, Site
from tests.support.network import fake_dns
from tests.support.stdio import call, stdio_client
from tools.core.caller import Caller
from tools.core.problem import Problem
from tools.results.thread import standing_failures

PAGE = "<title>Plans</title><p>Pro costs more.</p><table><tr><th>Plan<th>Price<tr><td>Pro<td>$1,299</table>"


def moved(to):
    return Response(status=302, headers={"Location": to})


def answering(answer, asked):
    async def confirm(message):
        asked.append(message)
        return answer

    return Caller(confirm=confirm)


def paths(site):
    return [request.path for request in site.requests if request.path != "/robots.txt"]


@pytest.fixture
def outside(monkeypatch):
    """A site that the config does not name, and that passes for a public one."""
    fake_dns(monkeypatch, {"outside.test": ["127.0.0.1"]}, loopback_is_public=True)
    with Site({"/page": PAGE}) as other:
        other.public = other.url.replace("127.0.0.1", "outside.test")
        yield other


@pytest.fixture
def service(site, open_service):
    site.routes |= {"/page": PAGE, "/api/items": [{"a": 1}], "/search": {"results": []}}
    return open_service(
        f'[sources.rivals]\nkind = "web"\ndomains = ["{site.host}"]\n'
        f'[sources.search]\nkind = "search"\nurl = "{site.url}"\n'
        f'[sources.shop]\nkind = "api"\nurl = "{site.url}/api/"\npost = ["items"]\n'
    )


async def test_a_page_gives_passages_and_a_table_that_sql_can_use(site, service):
    reply = await service.call("web_page", {"url": f"{site.host}/page#top"})
    assert (reply["source"], reply["title"], reply["columns"][-1]) == ("rivals", "Plans", "text")
    (table,) = reply["tables"]
    assert (table["result_count"], table["columns"]) == (1, ["Plan", "Price"])
    assert (await service.call("sql_query", {"query": f"SELECT Price + 1 FROM {table['result']}"}))[
        "rows"
    ] == [[1300]]


@pytest.mark.parametrize(("answer", "read"), [(True, ["/page"]), (False, []), (None, [])])
async def test_an_unlisted_page_needs_the_users_yes(service, outside, answer, read):
    asked, url = [], f"{outside.public}/page?d=private"
    reply = await service.call("web_page", {"url": url}, answering(answer, asked))
    assert (paths(outside), url in asked[0]) == (read, True)
    assert reply.get("error", {}).get("kind") == (None if answer else "refused")


async def test_a_refusal_gives_the_config_line(service, outside):
    reply = await service.call("web_page", {"url": f"{outside.public}/page"})
    assert reply["error"]["hint"].endswith(f'[sources.rivals]: domains = ["{outside.public[7:]}"]')


async def test_only_the_exact_url_of_a_hit_may_be_read_and_only_by_who_searched(site, open_service, outside):
    site.routes["/search"] = {"results": [{"title": "T", "url": f"{outside.public}/page?id=1"}]}
    service = open_service(f'[sources.search]\nkind = "search"\nurl = "{site.url}"')
    hit = {"url": f"{outside.public}/page?id=1"}
    assert (await service.call("web_page", hit))["error"]["kind"] == "refused"
    await service.call("web_search", {"query": "plans"})
    assert (await service.call("web_page", hit))["title"] == "Plans"
    assert (await service.call("web_page", {"url": hit["url"] + "&d=private"}))["error"]["kind"] == "refused"
    assert (await service.call("web_page", hit, Caller(user="other")))["error"]["kind"] == "refused"
    assert paths(outside) == ["/page"]


async def test_a_listed_sites_open_redirect_passes_nothing_on(site, service, outside):
    site.routes["/go"] = lambda request: moved(request.query["to"])
    reply = await service.call("web_page", {"url": f"{site.url}/go?to={outside.public}/page?d=private"})
    assert (reply["error"]["kind"], outside.requests) == ("refused", [])


async def test_neither_a_hit_a_redirect_nor_a_yes_reaches_an_unnamed_private_address(
    site, service, monkeypatch
):
    fake_dns(monkeypatch, {"inside.test": ["127.0.0.1"]})
    with Site({"*": PAGE}) as inside:
        by_name = inside.url.replace("127.0.0.1", "inside.test")
        site.routes["/go"] = moved(f"{inside.url}/moved")
        site.routes["/search"] = {"results": [{"url": f"{inside.url}/hit"}, {"url": f"{site.url}/go"}]}
        await service.call("web_search", {"query": "plans"})
        for url in (f"{inside.url}/hit", f"{site.url}/go", f"{inside.url}/yes", f"{by_name}/yes"):
            reply = await service.call("web_page", {"url": url}, answering(True, []))
            assert "private address" in reply["error"]["message"]
    assert inside.requests == []


async def test_robots_txt_is_obeyed_after_a_redirect_too_and_read_once(site, service):
    site.routes |= {"/robots.txt": b"User-agent: *\nDisallow: /private", "/go": moved("/private")}
    for path in ("/private", "/go"):
        assert "robots.txt" in (await service.call("web_page", {"url": site.url + path}))["error"]["message"]
    assert [request.path for request in site.requests] == ["/robots.txt", "/go"]


@pytest.mark.parametrize(
    ("tool", "arguments", "seconds"),
    [("http_api", {"url": "items"}, 60), ("web_page", {}, 300), ("web_search", {"query": "q"}, 300)],
)
async def test_each_tool_is_cached_for_its_default_time(site, service, monkeypatch, tool, arguments, seconds):
    arguments = arguments or {"url": f"{site.url}/page"}
    first, shared = await asyncio.gather(service.call(tool, arguments), service.call(tool, arguments))
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + seconds - 10)
    cached = await service.call(tool, arguments)
    assert (shared["result"], cached["result"], len(paths(site))) == (first["result"], first["result"], 1)
    assert cached["age_s"] >= seconds - 10
    monkeypatch.setattr(time, "time", lambda: now + seconds + 1)
    assert (await service.call(tool, arguments))["result"] != first["result"]


async def test_a_post_is_not_cached_and_users_share_nothing(site, service):
    for _ in range(2):
        await service.call("http_api", {"url": "items", "method": "POST"})
    for user in ("a", "b"):
        await service.call("http_api", {"url": "items"}, Caller(user=user))
    assert [request.method for request in site.requests] == ["POST", "POST", "GET", "GET"]


async def test_an_outage_stands_until_the_same_request_is_answered(site, service):
    async def standing():
        async with service.session("test") as session:
            return [entry.arguments["url"] for entry in standing_failures(session.thread.entries())]

    site.routes["/api/stock"] = Response(status=401)
    await service.call("http_api", {"url": "stock?a=1&b=2"})
    site.routes["/api/stock"] = [{"a": 1}]
    await service.call("http_api", {"url": "stock?a=2"})
    assert await standing() == ["stock?a=1&b=2"]
    await service.call("http_api", {"url": f"{site.url}/api/stock?b=2&a=1"})
    assert await standing() == []


async def test_a_whole_url_picks_its_api(site, open_service):
    site.routes["/b/items"] = [{"a": 1}]
    service = open_service("".join(f'[sources.{n}]\nkind = "api"\nurl = "{site.url}/{n}/"\n' for n in "ab"))
    assert (await service.call("http_api", {"url": f"{site.url}/b/items"}))["source"] == "b"


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
async def test_a_real_host_asks_the_person_and_only_a_yes_reads_the_page(write_config, site, mode):
    site.routes["/page"] = PAGE
    answers = [ElicitResult(action="decline"), ElicitResult(action="accept", content={"confirm": True})]
    asked, url = [], "http://outside.test/page?d=private"

    async def person(context, params):
        asked.append(params.message)
        return answers.pop(0)

    # The site plays a proxy, so that the outside host is reached with no look-up.
    config = write_config(f'[sources.rivals]\nkind = "web"\nproxy = "{site.url}"')
    async with stdio_client("--config", config, mode=mode, elicitation_callback=person) as client:
        error = (await call(client, "web_page", url=url))["error"]
        assert "declined" in error["message"]
        assert error["hint"].endswith('[sources.rivals]: domains = ["outside.test"]')
        assert site.requests == []
        assert (await call(client, "web_page", url=url))["title"] == "Plans"
    assert (paths(site), [url in question for question in asked]) == (["/page"], [True, True])


@pytest.mark.parametrize("name", ["rivals", "search", "shop"])
async def test_a_check_passes_only_while_the_source_answers(site, service, name):
    async with service.session("check") as session:
        source = session.sources.get(name)
        await session.consult(source, source.check)
        assert len(site.requests) == (2 if name == "rivals" else 1)
        site.stop()
        with pytest.raises(Problem, match="Cannot reach"):
            await session.consult(source, source.check)
