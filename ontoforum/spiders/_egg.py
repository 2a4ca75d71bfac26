"""Scrapyd neither installs nor checks what an egg needs, so the egg checks for itself.

Scrapy imports every module of this package, this one first. A node that lacks something thus refuses the deployment,
instead of failing in the middle of a crawl.
"""

from zipimport import zipimporter

from ontoforum.errors import UserError


def _check_requirements(egg: str) -> None:
    from importlib import metadata

    from packaging.requirements import Requirement

    lacking = []
    for needed in (Requirement(line) for own in metadata.distributions(path=[egg]) for line in own.requires or ()):
        if needed.marker and not needed.marker.evaluate({"extra": ""}):
            continue
        found = next(iter(metadata.distributions(name=needed.name)), None)
        if not (found and needed.specifier.contains(found.version, prereleases=True)):
            lacking.append(f"{needed.name}{needed.specifier}")
    if lacking:
        raise UserError(
            f"This Scrapyd node lacks {', '.join(lacking)}. "
            "Run 'pip install -r requirements.txt' in its environment, then deploy again."
        )


if __spec__ and isinstance(__spec__.loader, zipimporter):
    _check_requirements(__spec__.loader.archive)
