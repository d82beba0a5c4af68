import pytest

from harness.imported_folder import ImportedFolder


@pytest.fixture
def imported(firm, front, tmp_path_factory):
    return ImportedFolder(firm, front, tmp_path_factory.mktemp("imported").resolve())
