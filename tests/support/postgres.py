"""A throw-away PostgreSQL cluster on loopback, which a test may restart."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

PASSWORD = "correct-horse-battery"


def _programs():
    on_path = shutil.which("initdb")
    found = [Path(on_path).resolve()] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    assert found, "These tests need PostgreSQL's server programs. Install the package `postgresql`."
    return found[-1].parent


class Cluster:
    def __enter__(self):
        self._programs = _programs()
        self._numbers = itertools.count()
        self._folder = Path(tempfile.mkdtemp(prefix="handrail-postgres-"))
        # The server refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self._run("initdb", "-U", "tester", "--pwfile=password", "-A", "password", "-E", "UTF8", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_error):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-t", "120", "-l", "log", "-o", options)

    def stop(self):
        """As in a crash: nothing is flushed, and the next start recovers from the log."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def url(self):
        return f"postgresql://tester:{PASSWORD}@127.0.0.1:{self.port}/postgres"

    def connect(self, url=None):
        import psycopg

        return psycopg.connect(url or self.url(), autocommit=True)

    def new_database(self):
        """A schema of its own is as empty as a new database, and far quicker to make."""
        name = f"test{next(self._numbers)}"
        with self.connect() as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{self.url()}?options=-csearch_path%3D{name}"

    def _run(self, program, *args):
        command = [self._programs / program, "-D", "data", *args]
        done = subprocess.run(command, cwd=self._folder, user=self._user, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
