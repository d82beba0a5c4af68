import pytest

from harness.imported_folder import ImportedFolder


@pytest.fixture
def shelf(firm, front, tmp_path_factory):
    return ImportedFolder(firm, front, tmp_path_factory.mktemp("shelf").resolve())
