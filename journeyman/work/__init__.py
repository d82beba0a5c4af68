"""A worker's handling of requests.

`worker/` runs in a worker's actor, and `gate/` in the policy actor. `messages.py` holds what they pass to each other,
so start there. Each class in `abilities/` is recognised in the worker, and carried out in the gate.
"""
