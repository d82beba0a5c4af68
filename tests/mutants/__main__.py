import sys

import pytest

from tests.mutants import plugin

sys.exit(pytest.main(["--tb=no", *(f"tests/{path}" for path in plugin.TESTS), *sys.argv[1:]], [plugin]))
