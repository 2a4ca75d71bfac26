"""The bundled ontologies. This file makes them a regular package, which a zipped egg needs to find them."""
