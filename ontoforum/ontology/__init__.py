"""Ontologies: reading them, and looking up their concepts."""
