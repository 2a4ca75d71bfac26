"""What a crawl learns of its forum, and storing that together with the page that taught it."""

from __future__ import annotations

from typing import Any

from ontoforum.learning.extractor import Extractor
from ontoforum.learning.links.learner import LinkLearner
from ontoforum.store.changes import Changes
from ontoforum.store.content.forums import profile_columns


class Model:
    """The objects that change the profile: `learner` its URL patterns, `flipper` its pagers, `extractor` the rest."""

    def __init__(self, learner: LinkLearner) -> None:
        self.learner, self.flipper, self.extractor = learner, learner.flipper, Extractor(learner.profile)
        self._profile = learner.profile.to_dict()
        self._links: dict[str, Any] | None = None

    def add_profile(self, changes: Changes) -> None:
        """Add the profile to changes that are about to be written, if the store has another."""
        if (profile := self.learner.profile.to_dict()) != self._profile:
            self._profile = profile
            changes.forum |= profile_columns(profile)

    def add_links(self, changes: Changes) -> None:
        """Add the table of links in the same way."""
        if (links := self.learner.to_dict()) != self._links:
            changes.forum["unexplained"] = self._links = links
