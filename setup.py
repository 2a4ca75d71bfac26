"""scrapyd-deploy builds its egg with this. The rest is in pyproject.toml, which cannot both find and map packages."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["ontoforum", "ontoforum.*"]), "ontoforum.bundled"])
