"""What a test does without its service."""

import os

import pytest


def missing(service, remedy):
    """Skip, saying how to get the service. In CI, fail."""
    message = f"{service} is not installed: {remedy}"
    if os.environ.get("CI"):
        pytest.fail(message, pytrace=False)
    pytest.skip(message)
