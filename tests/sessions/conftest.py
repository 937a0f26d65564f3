import pytest

from support.agents import CACHE
from support.postgres import Cluster


@pytest.fixture(scope="session")
def cluster():
    with Cluster() as running:
        yield running


@pytest.fixture
def postgres(cluster, home, monkeypatch):
    url = cluster.new_database()
    monkeypatch.setenv("HANDRAIL_DATABASE", url)
    return url


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.integration)])
def either_database(request, home):
    """Runs the test on both back ends. Gives the PostgreSQL URL, or None."""
    return request.getfixturevalue("postgres") if request.param == "postgres" else None


@pytest.fixture
def root(project):
    return project(CACHE)
