"""Formats that keep a forum as it was, for the tools of archivists."""
