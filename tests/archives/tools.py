"""The archivists' own tools. `.ci/install-archivers` installs them."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest

OWN_ENVIRONMENT = "/opt/ontoforum-archivers/bin"
NO_PROXY = {name: value for name, value in os.environ.items() if "proxy" not in name.lower() and name != "PYTHONPATH"}


def program(name):
    """Its path. Without it, the calling test skips."""
    path = shutil.which(name) or shutil.which(name, path=OWN_ENVIRONMENT)
    return path or pytest.skip(f"{name} is not installed; see .ci/install-archivers")


def run_tool(name, *words, cwd=None, statuses=(0,)):
    command = [program(name), *map(str, words)]
    done = subprocess.run(command, cwd=cwd, env=NO_PROXY, capture_output=True, text=True, errors="replace", timeout=900)
    assert done.returncode in statuses, done.stdout + done.stderr
    return done.stdout


def wget(url, folder, naming=("--convert-links", "--adjust-extension")):
    """Copy a site as its manual advises, into `folder`/mirror and `folder`/site.warc.gz."""
    folder.mkdir(parents=True, exist_ok=True)
    mirroring = ("--recursive", "--level=inf", "--page-requisites", *naming)
    places = ("--directory-prefix=mirror", "--warc-file=site")
    own_port = f"--accept-regex=^http://{urlsplit(url).netloc}/"  # to wget, a host's other ports are the same site
    run_tool("wget", "--quiet", *mirroring, *places, own_port, url, cwd=folder, statuses=(0, 8))  # 8: a page is missing
    return folder / "mirror", folder / "site.warc.gz"


def httrack(url, folder, *filters):
    own_host = ("-*", f"+{urlsplit(url).netloc}/*")
    run_tool("httrack", url, "--quiet", "-O", folder, "--max-rate=250000", *own_host, *filters)
    return folder


@contextmanager
def pywb(folder, archive):
    """A real pywb that replays a WARC or WACZ. Yields what goes before an archived URL."""
    folder.mkdir()
    run_tool("wb-manager", "init", "forum", cwd=folder)
    run_tool("wb-manager", "add", *["--unpack-wacz"] * (archive.suffix == ".wacz"), "forum", archive, cwd=folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program("wayback"), "--bind", "127.0.0.1", "--port", str(port)]
    with (folder / "log").open("w") as log, subprocess.Popen(command, cwd=folder, env=NO_PROXY, stderr=log) as server:
        try:
            while not _is_listening(port):
                assert server.poll() is None, (folder / "log").read_text()
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/forum/"
        finally:
            server.terminate()


def _is_listening(port):
    with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
