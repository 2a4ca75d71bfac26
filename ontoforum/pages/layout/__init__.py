"""Measuring a page: its tree, its repeated records, and where it shows dates and names."""
