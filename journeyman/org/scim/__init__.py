"""SCIM 2.0 (RFC 7643 and 7644), by which the company directory reports people and teams. Start with `users.py`."""
