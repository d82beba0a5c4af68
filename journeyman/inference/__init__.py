"""The embedder and the chat model."""
