"""The topic that each forum was last crawled with, loaded once."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sqlalchemy import Row

from ontoforum.crawling.options import TOPIC
from ontoforum.errors import UserError
from ontoforum.topics.matcher import Matcher
from ontoforum.topics.topic import CACHE_FOLDER_NAME, Topic, load_topic


class Topics:
    """Loads the topics of forums, and keeps them for all requests."""

    def __init__(self, folder: Path) -> None:
        self._cache_folder = folder / CACHE_FOLDER_NAME
        self._loaded: dict[str, Topic] = {}
        self._lock = threading.Lock()

    def of(self, options: Mapping[str, Any]) -> Topic | None:
        """The topic of a forum's saved options, if any. Raises UserError if a file has since gone."""
        ontologies, keywords, lexicon = (options.get(name) for name in TOPIC)
        if not (ontologies or keywords or lexicon):
            return None
        key = repr((ontologies, keywords, lexicon, options.get("terms")))
        with self._lock:
            if key not in self._loaded:
                self._loaded[key] = load_topic(ontologies or (), keywords or (), lexicon, self._cache_folder)
            return self._loaded[key]

    def if_readable(self, options: Mapping[str, Any]) -> tuple[Topic | None, str | None]:
        """The topic, or else why it cannot be had, for a page that can do without."""
        try:
            return self.of(options), None
        except UserError as error:
            return None, str(error)

    def matcher_of(self, forum: Row[Any]) -> Matcher | None:
        topic, _ = self.if_readable(forum.options)
        return topic.matcher(forum.language) if topic else None
