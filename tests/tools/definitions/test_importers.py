import json
import shutil

import pyarrow.parquet as pq
import pytest
import yaml

from tests.support.defined import SCHEMA
from tests.support.environment import ROOT, shared
from tests.support.shop import sqlite_url
from tests.support.warehouse import comparable, loaded
from tools.definitions.files import read_definitions


def simple(name, agg="sum", **more):
    params = {"semantic_model": "orders", "agg": agg} | more
    return {
        "name": name,
        "type": "simple",
        "type_params": {"expr": "amount", "metric_aggregation_params": params},
    }


def filtered(name, template):
    return simple(name) | {"filter": {"where_filters": [{"where_sql_template": template}]}}


MANIFEST = {
    "semantic_models": [
        {
            "name": "orders",
            "node_relation": {"alias": "orders", "schema_name": "dbt_prod", "database": "warehouse"},
            "defaults": {"agg_time_dimension": "ordered_on"},
            "entities": [{"name": "order", "type": "primary", "expr": "id"}],
            "dimensions": [{"name": "ordered_on", "type": "time"}, {"name": "market", "type": "categorical"}],
        }
    ],
    "metrics": [
        simple("gross") | {"config": {"meta": {"format": "eur", "aliases": ["总额"]}}},
        simple("upper", "percentile", agg_params={"percentile": 0.75}),
        filtered("february", "{{ TimeDimension('metric_time', 'month') }} = '2024-02-01'"),
        filtered("january", "{{ Dimension('order__ordered_on').grain('month') }} = '2024-01-01'"),
        simple("balance", non_additive_dimension={"name": "ordered_on"}),
        {"name": "signups", "type": "conversion", "type_params": {}},
        filtered("of_big", "{{ Metric('gross', group_by=['order']) }} > 2"),
        filtered("prying", "{{ Dimension.__globals__['x'] }}"),
        {
            "name": "ratio_of",
            "type": "ratio",
            "type_params": {"numerator": {"name": "signups"}, "denominator": {"name": "gross"}},
        },
    ],
}


def sql(text, dialect="ANSI_SQL"):
    return {"dialects": [{"dialect": dialect, "expression": text}]}


OSSIE = {
    "version": "0.1.1",
    "semantic_model": [
        {
            "name": "shop",
            "ai_context": "Amounts are in euros.",
            "datasets": [
                {
                    "name": "paid",
                    "source": "SELECT * FROM warehouse.main.orders WHERE status = 'paid'",
                    "fields": [
                        {"name": "amount", "expression": sql("amount * 2")},
                        {"name": "day", "expression": sql("ordered_on"), "dimension": {"is_time": True}},
                    ],
                },
                {
                    "name": "buyer",
                    "source": "customers",
                    "fields": [
                        {
                            "name": "land",
                            "expression": sql("lower(country)"),
                            "ai_context": {"synonyms": ["国家"]},
                        }
                    ],
                },
            ],
            "relationships": [
                {
                    "name": "by",
                    "from": "paid",
                    "to": "buyer",
                    "from_columns": ["customer_id"],
                    "to_columns": ["id"],
                }
            ],
            "metrics": [
                {"name": "doubled", "expression": sql("SUM(paid.amount)")},
                {"name": "per_buyer", "expression": sql("SUM(paid.cost) / COUNT(buyer.id)")},
                {"name": "cube", "expression": sql("[Measures].[X]", "MDX")},
            ],
        }
    ],
}


@pytest.fixture
def asking(open_service, tmp_path):
    def opened(definitions):
        url = sqlite_url(tmp_path / "shop.db", SCHEMA)
        service = open_service(f"[sources.shop]\nkind = 'sql'\nurl = '{url}'\ndefinitions = {definitions}")

        async def ask(*metrics, **more):
            reply = await service.call("query_metrics", {"metrics": list(metrics), **more})
            return str(reply["error"]) if "error" in reply else comparable(reply["rows"])

        return ask

    return opened


async def test_a_dbt_project_is_read_and_what_we_do_not_compute_is_refused_by_name(asking, tmp_path):
    (target := tmp_path / "project/target").mkdir(parents=True)
    (target / "semantic_manifest.json").write_text(json.dumps(MANIFEST))
    (tmp_path / "more.toml").write_text("[metrics]\nhalf = 'gross / 2'")
    ask = asking("['project', 'more.toml']")
    assert await ask("总额", "half", "upper", "january", "february") == [
        [1962.06, 981.03, 523.06, 400, 1562.06]
    ]
    assert "does not compute a measure with a non_additive_dimension" in await ask("balance")
    assert "does not compute conversion metrics" in await ask("signups")
    assert "does not compute conversion metrics" in await ask("ratio_of")
    assert "does not compute a filter on another metric" in await ask("of_big")
    assert "not understood" in await ask("prying")


async def test_a_dbt_project_that_was_never_parsed_says_how(asking, tmp_path):
    (tmp_path / "project").mkdir()
    assert "run `dbt parse`" in await asking("'project'")("gross")


async def test_an_ossie_model_is_read(asking, tmp_path):
    (tmp_path / "model.yaml").write_text(yaml.safe_dump(OSSIE))
    ask = asking("'model.yaml'")
    assert await ask("doubled", by=["国家"], period="2024-01") == [["jp", 200], ["pe", 600]]
    assert await ask("per_buyer") == [[350]]
    assert "does not compute MDX" in await ask("cube")
    (tmp_path / "model.yaml").write_text(yaml.safe_dump(OSSIE | {"version": "0.2.0.dev0"}))
    assert "Export it as 0.1.1" in await ask("doubled")


async def test_public_models_are_read_whole(open_service, request, tmp_path):
    assert len(read_definitions([shared("data/ossie/tpcds-0.1.1.yaml")]).metrics) == 5
    tables = {path.stem: pq.read_table(path) for path in shared("data/dbt/tables").iterdir()}
    files = [str(shared("data/dbt")), str(shared("data/ossie/jaffle.yaml"))]
    service = open_service(
        f"[sources.shop]\n{loaded('duckdb', request, tmp_path, tables)}definitions = {files}"
    )
    reply = await service.call("query_metrics", {"metrics": ["takings", "order_count"], "by": ["store"]})
    assert comparable(reply["rows"]) == [
        ["Brooklyn", "41016.52", 4081],
        ["Philadelphia", "81571.35", 7320],
    ]
    [orders] = (await service.call("get_schema", {"tables": ["orders"]}))["tables"]
    assert orders["comment"].startswith("Order overview data mart")
    assert orders["comments"]["order_date"] == "The date the order was placed."


async def test_the_first_format_still_opens(asking, tmp_path):
    shutil.copy(ROOT / "tests/formats/definitions-1.toml", tmp_path)
    assert await asking("'definitions-1.toml'")("revenue", "revenue_ytd", by=["band"], period="2024-02") == [
        ["high", 523.06, 823.06],
        ["low", 40, 140],
    ]
