"""The query language: parsing, widening by an ontology, snippets and standing queries."""
