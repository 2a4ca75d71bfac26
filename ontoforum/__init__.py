"""Crawl any web forum from any of its pages into clean posts, guided by an ontology."""

from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = ["analyze_page"]

if TYPE_CHECKING:
    from ontoforum.pages.page import analyze_page
else:

    def __getattr__(name: str) -> Any:
        # Imported late, so that commands which analyse no page start quickly.
        if name != "analyze_page":
            raise AttributeError(f"module 'ontoforum' has no attribute '{name}'")
        from ontoforum.pages.page import analyze_page

        return analyze_page
