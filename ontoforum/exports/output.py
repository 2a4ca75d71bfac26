"""Where an export goes. A file or folder is replaced only by a complete export."""

import json
import os
import secrets
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir
from typing import BinaryIO

from ontoforum.errors import UserError

MANIFEST = "manifest.json"


@contextmanager
def opened(path: Path | None, is_private: bool = False) -> Iterator[BinaryIO]:
    """The file at the path, or else standard output. BrokenPipeError means that the reader has had enough.

    Only its owner may read a private file.
    """
    with _failure_explained(path):
        if path is None:
            yield from _standard_output()
        elif path.exists() and not path.is_file():  # a pipe or a device must be written to, not replaced
            with path.open("wb") as stream:
                yield stream
        else:
            yield from _replacement(Path(os.path.realpath(path)), is_private)  # a link goes on pointing at its file


@contextmanager
def opened_folder(path: Path) -> Iterator[Path]:
    """An empty folder that takes the path's place when it is complete. Only an earlier export is ever replaced."""
    with _failure_explained(path):
        target = Path(os.path.realpath(path))
        _check_replaceable(target)
        draft, former = _draft_beside(target), _draft_beside(target)
        draft.mkdir()
        try:
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            if target.exists():
                _check_replaceable(target)
                target.rename(former)
            draft.rename(target)
        finally:
            if former.exists() and not target.exists():
                former.rename(target)
            for leftover in (draft, former):
                shutil.rmtree(leftover, ignore_errors=True)


def _check_replaceable(folder: Path) -> None:
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    with suppress(OSError, ValueError, KeyError, TypeError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["ontoforum"] and {it.name for it in folder.iterdir()} <= {MANIFEST, *manifest["files"]}:
            return
    raise UserError(f"{folder} holds something other than an earlier export. Name a new or empty folder.")


def _draft_beside(path: Path) -> Path:
    return path.parent / f".ontoforum-{secrets.token_hex(4)}.part"


@contextmanager
def _failure_explained(path: Path | None) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except sqlite3.Error as error:  # of a scratch file
        raise UserError(
            f"The export needs room in {gettempdir()}: {error}. Free some there, or name another folder in TMPDIR."
        ) from error
    except OSError as error:
        raise UserError(
            f"The export cannot be written to {path or 'standard output'}: {error.strerror or error}. "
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


def _replacement(path: Path, is_private: bool) -> Iterator[BinaryIO]:
    draft = _draft_beside(path)
    try:
        draft.touch(0o600 if is_private else 0o666, exist_ok=False)
        with draft.open("wb") as stream:
            if path.exists() and not is_private:
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
