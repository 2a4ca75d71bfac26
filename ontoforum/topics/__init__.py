"""A topic: the chosen concepts' terms, and finding and weighing them in text."""
