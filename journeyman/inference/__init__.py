"""Runs the models: the built-in embedder, reader and classifiers, and the optional chat model.

Start with `models.py`. `model_files.py` fetches the built-in models, and `chat.py` calls a chat model.
"""
