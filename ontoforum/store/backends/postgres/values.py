"""How values travel. PostgreSQL's text cannot hold NUL, so that is escaped, in a way that keeps the order."""

from psycopg.abc import Buffer
from psycopg.adapt import AdaptersMap, Dumper, Loader

_ESCAPE, _NUL, _ITSELF = "\1", "\1\1", "\1\2"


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
