"""Journeyman: a runtime for AI workers that a company can trust. Start with `work/`, where requests are handled."""
