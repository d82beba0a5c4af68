"""A seeded run of mail through a real server, while faults are injected. See docs/reference/faults.md."""
