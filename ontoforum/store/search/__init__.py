"""Finding posts by words, concepts and filters."""
