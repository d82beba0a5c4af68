"""Starting Ray, and keeping the right actors running. Start with `supervisor.py`."""

import journeyman.actors  # noqa: F401  # sets Ray's switches before anything here imports it
