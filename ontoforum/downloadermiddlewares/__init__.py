"""Downloader middlewares: politeness, allowed addresses, cookies and signing in."""
