import pytest

from support.mock_ollama import MockOllama
from support.scripted import ScriptedModel
from support.shop import ANSWER, SHOP
from support.web import serving


@pytest.fixture
def root(project):
    return project(SHOP)


@pytest.fixture
def ollama():
    with MockOllama(
        ScriptedModel(draft=ANSWER), models={"scripted:latest": {}, "other:3b": {"size": 1}}
    ) as mock:
        yield mock


@pytest.fixture
def server(root, ollama):
    with serving(root, base_url=ollama.url, review="checks") as server:
        yield server
