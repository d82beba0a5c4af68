import pytest

from tests.memory.shelf import Shelf


@pytest.fixture
def shelf(firm, front, tmp_path_factory):
    return Shelf(firm, front, tmp_path_factory.mktemp("shelf").resolve())
