"""Fit the weights of the checks that choose a template, and report how they do on sites that they were not fitted on.

usage: python -m scripts.train_checks CORPORA

Each site gives its right reading of some sample pages, and the wrong ones that are one step from it. The weights are
those by which the right one costs less than the others, relative to how wrong they are.
"""

from __future__ import annotations

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import LinearConstraint, minimize

from ontoforum.crawling.forum.samples import CachedSamples
from ontoforum.learning.checks.samples import Reading, Site
from ontoforum.learning.checks.table import CHECKS
from ontoforum.learning.profile import Profile
from ontoforum.learning.template.bodies import other_bodies, posts_at, without_forums_boxes
from ontoforum.learning.template.bylines import other_bylines
from ontoforum.learning.template.choice import ANALYSIS, BYLINES, Search, choose, read_samples
from ontoforum.pages.document import letters
from ontoforum.store.database import Store
from ontoforum.store.reports.status import all_forums
from tests.learning.template.layouts import LAYOUTS, site_of
from tests.offline import crawl
from tests.scorers import REAL_FORUMS, Recorded

WEIGHED = [check for check in CHECKS if check.weight]
NAMES = [*(check.name for check in WEIGHED), "analysis"]
# Nearly every post of these sites has a byline, so they cannot show that a made-up one is worse than none.
WORSE_THAN_NONE = (
    ("constant_authors", "missing_authors", 0.5),
    ("unlikely_authors", "missing_authors", 0.0),
    ("repeated_dates", "missing_dates", 0.5),
)
SAMPLES = 14
FOLDS = 10
LEAST_WRONG = 0.02  # of the posts, for a reading to count as another
MOSTLY_WRONG = 0.5
PULL = 0.001  # towards equal weights

Pairs = np.ndarray  # a row for each wrong reading: by how much more it fails each check than the right one does


def real_site(corpora: Path, name: str) -> tuple[Site, Reading] | None:
    """Samples of a real forum, and their reading by the template of a crawl that the forum's truth bears out."""
    forum = Recorded(corpora, name)
    with tempfile.TemporaryDirectory() as folder:
        if not forum.passes(crawl(forum, Path(folder), window=8).items):
            return None
        with Store(Path(folder)) as store:
            with store.reading() as connection:
                (row,) = all_forums(connection)
            profile = Profile.from_dict(row.profile)
            site = Site(CachedSamples(store, row.id, profile).draw(SAMPLES), profile.date_order)
    return site, read_samples(site, profile.template)


def pairs_of(site: Site, right: Reading) -> Pairs:
    search = Search(site)

    def failures(reading: Reading) -> np.ndarray:
        dissent = search.dissent(reading, ("body", *BYLINES))
        return np.array([*(check.failure(site, reading, search.posts) for check in WEIGHED), dissent])

    truth, base = _facts(site, right), failures(right)
    rows = []
    for reading in _neighbours(search, right):
        facts = _facts(site, reading)
        wrong = max((facts - truth).total(), (truth - facts).total()) / truth.total()
        if wrong > LEAST_WRONG:
            rows.append((failures(reading) - base) / wrong)
        if wrong > MOSTLY_WRONG and rows[-1][-1] > 0:
            # Page analysis was built on these sites. On a new one, it may well propose this reading.
            rows.append(np.array([*rows[-1][:-1], -rows[-1][-1]]))
    return np.array(rows).reshape(-1, len(base))


def fit(sites: list[Pairs]) -> np.ndarray:
    """Logistic regression with weights that cannot be negative. Each site counts alike."""

    def objective(weights: np.ndarray) -> float:
        losses = [np.logaddexp(0, -4 * (pairs @ weights)).mean() for pairs in sites]
        return float(np.mean(losses) + PULL * ((weights - 1) ** 2).sum())

    size, unit = sites[0].shape[1], dict(zip(NAMES, np.eye(len(NAMES)), strict=True))
    invented = [LinearConstraint(unit[wrong] - unit[none], lb=more) for wrong, none, more in WORSE_THAN_NONE]
    return minimize(objective, np.ones(size), bounds=[(0.05, None)] * size, constraints=invented).x


def misled(pairs: Pairs, weights: np.ndarray) -> int:
    """How many wrong readings cost less than the right one."""
    return int((pairs @ weights < -1e-9).sum())


def _neighbours(search: Search, right: Reading) -> Iterator[Reading]:
    site = search.site
    yield search.analysed
    for byline in BYLINES:
        yield from other_bylines(site, right, byline)
    for bodies in {tuple(map(tuple, it)): it for it in other_bodies(site, right, search.analysed)}.values():
        yield without_forums_boxes(site, posts_at(site, bodies))


def _facts(site: Site, reading: Reading) -> Counter[tuple[object, ...]]:
    return Counter(
        (sample, letters(site.body_of(sample, part).text), part.author, (site.moment(sample, part) or "")[:10])
        for sample, parts in zip(site.samples, reading, strict=True)
        for part in site.completed(parts)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds forumlab/")
    corpora = parser.parse_args().corpora
    found = {name: pairs_of(*site) for name in REAL_FORUMS if (site := real_site(corpora, name))}
    for name, layout in LAYOUTS.items():
        site = Site(site_of(layout)[0])
        found[name] = pairs_of(site, read_samples(site, choose(site)))
    names = [name for name in found if len(found[name])]
    in_use = np.array([*(check.weight for check in WEIGHED), ANALYSIS])
    held_out = {}
    for fold in range(FOLDS):
        weights = fit([found[name] for name in names if name not in names[fold::FOLDS]])
        held_out |= {name: misled(found[name], weights) for name in names[fold::FOLDS]}
    print(f"{len(names)} sites, {sum(map(len, found.values())):,} wrong readings")
    for label, errors in (("cross-validated", held_out), ("in use", {it: misled(found[it], in_use) for it in names})):
        print(f"{label}: {sum(errors.values())} beat the right one, on {[name for name in names if errors[name]]}")
    fitted = fit([found[name] for name in names])
    for name, weight, used in zip(NAMES, fitted, in_use, strict=True):
        print(f"  {name:18} fitted {weight:.1f}, in use {used:.1f}")


if __name__ == "__main__":
    main()
