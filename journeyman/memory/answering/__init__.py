"""From what a search found to a cited answer or a summary."""
