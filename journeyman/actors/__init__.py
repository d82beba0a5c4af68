"""The Ray actors, each of which only wires a plain async class to the others. Start with `shell.py`."""

import os

RAY_SWITCHES = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or it finds its address by way of a public one, and listens everywhere
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_worker_niceness": "0",  # at Ray's usual 15, any busy program on the machine would starve the actors
    "RAY_task_events_report_interval_ms": "0",  # these two feed only the dashboard, and slow every call
    "RAY_enable_metrics_collection": "0",
    "RAY_DEDUP_LOGS": "0",
    "RAY_COLOR_PREFIX": "0",  # it would colour the actors' lines in a file too
}
# Ray reads these when it is imported, and every import of it comes after this package's.
os.environ.update(RAY_SWITCHES)
