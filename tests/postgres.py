"""A throw-away PostgreSQL on loopback, and fixtures that give a test a database of its own."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

PASSWORD = "s3cret-of-the-tests"
BACKENDS = ("sqlite", pytest.param("postgresql", marks=pytest.mark.slow))


class Cluster:
    """Its locale sorts as people do, not by code point, and its user is no superuser: both as in production."""

    def __init__(self, programs):
        self._programs = programs
        self._folder = Path(tempfile.mkdtemp(prefix="ontoforum-postgres-"))  # pytest's own is closed to other users
        self.data = self._folder / "data"
        self._numbers = count(1)
        self._as_user = {}
        if os.geteuid() == 0:  # which PostgreSQL refuses to be
            nobody = pwd.getpwnam("nobody")
            os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
            self._as_user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def create(self):
        locale = ("--encoding=UTF8", "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en")
        self._run("initdb", "--no-sync", "--username=admin", "--auth-local=trust", "--auth-host=scram-sha-256", *locale)
        with (self.data / "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = '127.0.0.1'\nport = {self.port}\nfsync = off\n")
            settings.write(f"unix_socket_directories = '{self._folder}'\n")
        self.start()
        self.execute(f"CREATE ROLE crawler LOGIN PASSWORD '{PASSWORD}'")

    def start(self):
        if not self._is_running():
            self._run("pg_ctl", "start", "--wait", "--timeout=120", f"--log={self._folder / 'log'}")

    def stop(self):
        """As in a crash: no one is told, and the next start has to recover."""
        if self._is_running():
            self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def new_database(self, options=""):
        name = f"store{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} OWNER crawler {options}")
        return f"postgresql://crawler:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    @contextmanager
    def database(self, options=""):
        url = self.new_database(options)
        try:
            yield url
        finally:
            self.start()
            self.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def empty(self, url):
        name = url.rpartition("/")[2]
        self.execute(f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '{name}'")
        self.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public AUTHORIZATION crawler", name)

    def execute(self, statement, database="postgres"):
        """As the superuser."""
        import psycopg

        with psycopg.connect(
            host=str(self._folder), port=self.port, user="admin", dbname=database, autocommit=True
        ) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def _is_running(self):
        return (self.data / "postmaster.pid").exists()

    def _run(self, program, *words):
        command = [self._programs / program, "-D", self.data, *words]
        done = subprocess.run(command, cwd=self._folder, capture_output=True, text=True, **self._as_user)
        assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def running_cluster():
    pytest.importorskip("psycopg", reason="the postgres extra is not installed")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    if not initdb:
        pytest.skip("PostgreSQL's initdb is not installed: run .ci/install-postgres")
    cluster = Cluster(Path(initdb).resolve().parent)
    try:
        cluster.create()
        yield cluster
    finally:
        cluster.remove()


@pytest.fixture(scope="session")
def postgres():
    """This process's cluster. A test may `stop` and `start` it."""
    with running_cluster() as cluster:
        yield cluster


@pytest.fixture
def postgres_url(postgres):
    """The URL of an empty database."""
    with postgres.database() as url:
        yield url


@pytest.fixture(scope="session")
def reused_url(postgres):
    """Emptying a database is quicker than making one."""
    return postgres.new_database()


@pytest.fixture(params=BACKENDS)
def store_url(request):
    """Runs a test on both databases. For `Store(folder, url=store_url)`."""
    if request.param == "sqlite":
        return ""
    url = request.getfixturevalue("reused_url")
    request.getfixturevalue("postgres").empty(url)
    return url


@pytest.fixture(params=BACKENDS, scope="module")
def module_store_url(request):
    return "" if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()


@pytest.fixture
def either_database(store_url, monkeypatch):
    """Runs a test on both databases, whichever way it opens its store in this process."""
    monkeypatch.setenv("ONTOFORUM_DATABASE_URL", store_url)
