"""Standing queries: defining them, and passing their matches on."""
