"""MetricFlow's answers for dbt's own projects, on every engine."""

import json

import pyarrow.parquet as pq
import pytest

from tests.support.engines import ENGINES, case
from tests.support.environment import shared
from tests.support.warehouse import comparable, loaded, stored_rows

PROJECTS = [("dbt", "dbt"), ("dbt", "dbt/legacy"), ("dbt/tutorial", "dbt/tutorial")]


@pytest.mark.parametrize("name", [case(name, id=name) for name in [*ENGINES, "files"]])
async def test_every_case_gives_metricflows_answer(name, request, tmp_path_factory, open_service):
    sources, wrong = {}, []
    for data, project in PROJECTS:
        if data not in sources:
            tables = {path.stem: pq.read_table(path) for path in shared(f"data/{data}/tables").iterdir()}
            sources[data] = loaded(name, request, tmp_path_factory.mktemp("tables"), tables)
        definitions = f"definitions = '{shared(f'data/{project}')}'"
        service = open_service(f"[sources.shop]\n{sources[data]}{definitions}\ntimeout_s = 120")
        lines = shared(f"data/{data}/cases.jsonl").read_text(encoding="utf-8").splitlines()
        for each in (each for each in map(json.loads, lines) if "quirk" not in each["tags"]):
            asked = {key: each[key] for key in ("metrics", "by", "where", "grain") if each[key]}
            reply = await service.call("query_metrics", asked)
            if each.get("refused"):
                is_right = reply.get("error", {}).get("kind") in ("refused", "bad_request")
            else:
                notes = [note for note in reply.get("notes", []) if "read in its place" not in note]
                is_right = "error" not in reply and not notes
                is_right = is_right and comparable(stored_rows(service, reply)) == comparable(each["rows"])
            wrong += [] if is_right else [(project, each["id"], str(reply)[:200])]
    assert not wrong, "\n".join(map(str, wrong[:5]))
