"""Interface words, date patterns and the raw material of prose, by language."""

import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Language:
    code: str
    labels: dict[str, str]
    named_dates: list[str]  # CLDR patterns
    numeric_separator: str
    numeric_joint: str  # between the day and the time
    boards: list[str]
    short_posts: list[str]
    common_words: list[str]
    syllables: list[str]
    space: str
    comma: str
    stops: str


def _load(path: Path) -> Language:
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    spaced = table.get("spaced", True)
    return Language(
        code=path.stem,
        labels=table["labels"],
        named_dates=table["named_dates"],
        numeric_separator=table["numeric_separator"],
        numeric_joint=table["numeric_joint"],
        boards=table["boards"],
        short_posts=table["short_posts"],
        common_words=table["common_words"].split(),
        syllables=table["syllables"].split(),
        space=" " if spaced else "",
        comma="," if spaced else "，",
        stops="....?!" if spaced else "。。。。？！",
    )


LANGUAGES = {path.stem: _load(path) for path in sorted((Path(__file__).parent / "words").glob("*.toml"))}
