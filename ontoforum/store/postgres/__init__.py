"""All that is particular to PostgreSQL. Nothing here is imported for a SQLite store."""
