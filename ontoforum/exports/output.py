"""Where an export goes. A file is replaced only by a complete export."""

from __future__ import annotations

import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ontoforum.errors import UserError


@contextmanager
def opened(path: Path | None) -> Iterator[BinaryIO]:
    """The file at the path, or else standard output. BrokenPipeError means that the reader has had enough."""
    try:
        if path is None:
            yield from _standard_output()
        elif path.exists() and not path.is_file():  # a pipe or a device must be written to, not replaced
            with path.open("wb") as stream:
                yield stream
        else:
            yield from _replacement(Path(os.path.realpath(path)))  # a link goes on pointing at its file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(
            f"The export cannot be written to {path or 'standard output'}: {error.strerror}. "
            "Name a file in an existing folder that you may write to, on a disk with free space."
        ) from error


def _standard_output() -> Iterator[BinaryIO]:
    try:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    except OSError:
        # Python flushes once more as it exits, and would report the same failure again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _replacement(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(f".ontoforum-{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
