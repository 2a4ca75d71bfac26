"""Crawl any web forum from any of its pages into clean posts, guided by an ontology."""

__version__ = "0.1.0"
