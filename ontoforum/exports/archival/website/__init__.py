"""A static website made from the posts, which works from a disk as well as from any web server."""

from ontoforum.exports.archival.website.pages import write

__all__ = ["write"]
