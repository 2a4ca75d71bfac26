"""What each departure from Python's and Scrapy's defaults saves, as a share of a crawl's CPU.

usage: python -m benchmarks.tuning

A crawl's total is too noisy to show a few percent, so each cost is timed where it arises, with its tuning undone.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.commands import CHECKOUT, spider_command
from tests.synthetic import generate, serve

TIMED_CRAWL = """
import atexit, gc, importlib, json, sys, time
import scrapy.cmdline
from ontoforum import addon

spent = {"collector": 0.0, "consoles": 0.0}

def note(phase, _):
    spent["collector"] += time.process_time() * (1 if phase == "stop" else -1)

def report():
    spent["crawl"] = time.process_time()
    gc.callbacks.clear()
    gc.collect()
    spent["last collection"] = time.process_time() - spent["crawl"]
    before = time.process_time()
    for path in addon.CONSOLES:
        importlib.import_module(path.rpartition(".")[0])
    print(json.dumps(spent | {"consoles": time.process_time() - before}))

if sys.argv[1] == "default":
    gc.set_threshold = lambda *_: None
gc.callbacks.append(note)
atexit.register(report)
scrapy.cmdline.execute(sys.argv[3:])
"""


def timed(forum, collector: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        words = spider_command("forum", Path(folder), "-L", "ERROR", url=forum.entry)
        return json.loads(subprocess.check_output([sys.executable, "-c", TIMED_CRAWL, collector, *words], cwd=CHECKOUT))


def main() -> None:
    forum = generate(1, threads=300)
    with serve(forum):
        tuned, default = timed(forum, "tuned"), timed(forum, "default")
    print(f"Collecting garbage less often saves {(default['collector'] - tuned['collector']) / tuned['crawl']:.1%}")
    print(f"Skipping the collection at exit saves {tuned['last collection'] / tuned['crawl']:.1%}")
    print(f"Not importing the consoles that are off saves {tuned['consoles'] / tuned['crawl']:.1%}")


if __name__ == "__main__":
    main()
