"""Signing in through an OpenID Connect provider. Start with `oidc.py`."""
