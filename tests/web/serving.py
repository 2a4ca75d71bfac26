"""The real command on a free port, and a real Chromium to look at it."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.commands import CHECKOUT, environment

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
NO_BACKGROUND_TRAFFIC = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@contextmanager
def serving(folder, *words, env=None):
    """The process of `ontoforum serve`, with the `url` that it prints."""
    command = [sys.executable, "-m", "ontoforum", "serve", "--port", "0", "--dir", str(folder), *words]
    with subprocess.Popen(
        command, cwd=CHECKOUT, env=environment(**env or {}), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            server.url = re.search(r"http://[^/]+", server.stdout.readline())[0]
            yield server
        finally:
            server.terminate()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=NO_BACKGROUND_TRAFFIC)
        try:
            yield browser
        finally:
            browser.close()
