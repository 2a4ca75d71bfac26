"""One site: its entry, URL identity, URL patterns and post template; together, its profile."""
