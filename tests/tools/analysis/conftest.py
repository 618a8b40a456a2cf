import itertools

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.desk import Desk


class Tables(Desk):
    """A desk with a folder of Parquet files, as the source `sheets`."""

    def __init__(self, open_service, site, folder):
        (folder / "sheets").mkdir()
        pq.write_table(pa.table({"x": [1]}), folder / "sheets/spare.parquet")
        super().__init__(open_service, site, folder, more='[sources.sheets]\nkind = "files"\npath = "sheets"')
        self._names = (f"t{number}" for number in itertools.count())

    def write(self, name, columns):
        pq.write_table(pa.table(columns), self.folder / f"sheets/{name}.parquet")

    async def store(self, columns, query="SELECT * FROM {}"):
        """The handle of a query over a new file: t0, t1 and so on."""
        self.write(name := next(self._names), columns)
        return await self.handle("sql_query", source="sheets", query=query.format(name))

    def rows(self, reply):
        assert "error" not in reply, reply
        return pq.read_table(next(self.service.home.rglob(f"{reply['result']}.parquet"))).to_pylist()

    async def replayed(self, saved):
        (self.folder / "recipes").mkdir()
        (self.folder / "recipes/again.toml").write_text(self.file(saved, "recipe"), encoding="utf-8")
        return await self.call("run_recipe", name="again")


@pytest.fixture
def tables(open_service, site, tmp_path):
    return Tables(open_service, site, tmp_path)
