"""Telling listings and threads from other pages."""
