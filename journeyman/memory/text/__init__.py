"""Sentences, passages and keywords."""
