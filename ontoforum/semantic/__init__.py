"""Sentence embeddings, for the `semantic` extra. This is apart from `topics` because it may download a model."""
