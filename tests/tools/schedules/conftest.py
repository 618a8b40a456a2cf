import pytest

from tests.support.scheduling import Planner


@pytest.fixture
def planner(open_service, site, tmp_path):
    return Planner(open_service, site, tmp_path)
