import pytest

from harness.services.token_issuer import TokenIssuer


@pytest.fixture
def issuer():
    with TokenIssuer() as server:
        yield server
