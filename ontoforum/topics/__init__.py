"""From an ontology to terms and ranks, and the query language."""
