"""From ontology files in any syntax to one `Ontology`. Nothing here opens a connection."""
