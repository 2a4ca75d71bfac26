"""How values travel. PostgreSQL's text cannot hold NUL, so it is escaped with a Unicode noncharacter, and comes back."""

from __future__ import annotations

from psycopg.abc import Buffer
from psycopg.adapt import AdaptersMap, Dumper, Loader

_ESCAPE = "\ufdd0"
_NUL, _ITSELF = f"{_ESCAPE}0", f"{_ESCAPE}1"


def register(adapters: AdaptersMap) -> None:
    adapters.register_dumper(str, _TextDumper)
    adapters.register_loader("text", _TextLoader)
    adapters.register_loader("numeric", _SumLoader)


class _TextDumper(Dumper):
    def dump(self, text: str) -> bytes:
        return text.replace(_ESCAPE, _ITSELF).replace("\0", _NUL).encode()


class _TextLoader(Loader):
    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        return text.replace(_NUL, "\0").replace(_ITSELF, _ESCAPE) if _ESCAPE in text else text


class _SumLoader(Loader):
    """A sum or an average of integers would come as a Decimal."""

    def load(self, data: Buffer) -> int | float:
        text = str(data, "ascii")
        return int(text) if text.lstrip("-").isdecimal() else float(text)
