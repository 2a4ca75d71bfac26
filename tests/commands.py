"""Running the real commands, each in a process of its own, as a user does."""

import json
import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
FULL_SPEED = ("-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=False")


def environment(**extra):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ONTOFORUM_")}
    return inherited | {"PYTHONPATH": str(CHECKOUT), "PYTHONUTF8": "1"} | extra


def run(*words, cwd=CHECKOUT, env=None, timeout=300):
    command = [sys.executable, *map(str, words)]
    return subprocess.run(
        command, cwd=cwd, env=environment(**env or {}), capture_output=True, encoding="utf-8", timeout=timeout
    )


def ontoforum(*words, **options):
    return run("-m", "ontoforum", *words, **options)


def spider_command(name, folder, *words, **arguments):
    """The words of `scrapy crawl` at full speed, with the store in `folder`/data and the feed in `folder`/out.jsonl."""
    given = [word for key, value in arguments.items() for word in ("-a", f"{key}={value}")]
    places = ("-s", f"ONTOFORUM_DIR={folder / 'data'}", "-O", str(folder / "out.jsonl"))
    return ["-m", "scrapy", "crawl", name, *given, *places, *FULL_SPEED, *words]


def scrapy_crawl(name, folder, *words, env=None, **arguments):
    """The finished process, with the feed's `items` and the crawl's finish `reason`."""
    done = run(*spider_command(name, folder, *words, **arguments), env=env)
    done.items = json_lines(folder / "out.jsonl")
    done.reason = done.stderr.rpartition("Spider closed (")[2].partition(")")[0]
    return done


def json_lines(source):
    text = source if isinstance(source, str) else source.read_text(encoding="utf-8") if source.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]
