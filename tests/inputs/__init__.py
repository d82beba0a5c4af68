"""Input that is untidy, generated or too large. JOURNEYMAN_TEST_EFFORT=100 generates a hundred times as much."""

import os

from hypothesis import HealthCheck, settings

EFFORT = int(os.environ.get("JOURNEYMAN_TEST_EFFORT", "1"))


def examples(count, **more):
    """The same ones on every run."""
    return settings(
        max_examples=count * EFFORT,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        **more,
    )
