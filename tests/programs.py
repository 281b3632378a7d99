"""Other people's servers, started by the tests for themselves on loopback."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from support import free_port, tool


class Postgres:
    def __init__(self, folder):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
        self._program = debian[-1] if debian else tool("pg_ctl")
        self._folder, self._port = folder, free_port()
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._control("initdb", "-o", "-A trust -U postgres -E UTF8 --no-locale --no-sync")

    @classmethod
    @contextmanager
    def running(cls):
        with tempfile.TemporaryDirectory() as folder:
            (cluster := cls(folder)).start()
            yield cluster
            cluster.stop()

    def _control(self, *arguments):
        line = [self._program, "--silent", "-D", f"{self._folder}/data", *arguments]
        subprocess.run(line, user=self._user, cwd=self._folder, check=True)

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} -F -c timezone=Asia/Tokyo"
        self._control("start", "-l", f"{self._folder}/log", "-o", options)

    def stop(self):
        self._control("stop", "-m", "immediate")

    def new_database(self):
        place, name = f"postgresql://postgres@127.0.0.1:{self._port}", f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{place}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{place}/{name}"
