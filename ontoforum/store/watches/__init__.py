"""Standing queries, their matches, and what is owed to webhooks."""
