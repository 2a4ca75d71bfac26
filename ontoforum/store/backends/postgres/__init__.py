"""The store on a PostgreSQL server. Nothing here is imported for a SQLite store."""
