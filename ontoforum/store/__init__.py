"""Forums, URLs, cached pages, posts and the keyword index, in one database."""
