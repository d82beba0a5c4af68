"""The gate, which runs in the policy actor. It gives verdicts and commits effects.

It runs no model, interprets no request, and calls no actor while a transaction is open. Start with `gate.py`, and then
open the caller's file in `interfaces/`. The other files hold the transactions that those run.
"""
