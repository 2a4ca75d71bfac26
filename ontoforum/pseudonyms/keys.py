"""The secret key, and the pseudonym that it gives a name."""

import hmac
import os
import re
import secrets
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from ontoforum.errors import UserError

KEY_FILE = "pseudonym.key"
SHORTEST_KEY = 16
PSEUDONYM = re.compile(r"user-[0-9a-f]{12}")


def load_key(folder: Path, given: str | None = None) -> bytes:
    """The key that is given or in the environment, or else the data folder's own, which is made on first use."""
    path, given = folder / KEY_FILE, given or os.environ.get("ONTOFORUM_PSEUDONYM_KEY")
    try:
        if not given:
            with FileLock(folder / "locks" / "pseudonyms.lock"):
                if not path.exists():
                    path.touch(0o600)
                    path.write_text(secrets.token_hex(32) + "\n")
        key = os.fsencode(given) if given else path.read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be used: {error.strerror}. Set ONTOFORUM_PSEUDONYM_KEY instead.") from error
    if len(key.strip()) < SHORTEST_KEY:
        where = "ONTOFORUM_PSEUDONYM_KEY" if given else path
        raise UserError(f"The key in {where} could be guessed. Give one of at least {SHORTEST_KEY} random characters.")
    return key.strip()


@lru_cache(maxsize=10_000)
def pseudonym(key: bytes, forum_id: str, name: str) -> str:
    """The same in any case, as people type each other's names. One name in two forums need not be one person."""
    message = f"{forum_id}\0{name.casefold()}".encode(errors="replace")
    return "user-" + hmac.digest(key, message, "sha256").hex()[:12]
