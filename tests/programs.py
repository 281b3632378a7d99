"""Other people's servers, started by the tests for themselves on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from support import eventually, free_port, process, tool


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
        if Path(self._folder, "data", "postmaster.pid").exists():
            return
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} -F -c timezone=Asia/Tokyo"
        self._control("start", "-l", f"{self._folder}/log", "-o", options)

    def stop(self):
        self._control("stop", "-m", "immediate")

    def new_database(self):
        place, name = f"postgresql://postgres@127.0.0.1:{self._port}", f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{place}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{place}/{name}"


def _at_port(url, port):
    return url.replace(f":{urlsplit(url).port}/", f":{port}/")


@contextmanager
def pgbouncer(url):
    """Yields the URL of a pooler in transaction mode, with few connections to share."""
    port = free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "users").write_text('"postgres" ""\n')
        (folder / "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={urlsplit(url).port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = trust\nauth_file = {folder}/users\n"
            "pool_mode = transaction\ndefault_pool_size = 3\n"
        )
        user = "postgres" if os.geteuid() == 0 else None
        with process([tool("pgbouncer"), folder / "ini"], folder / "log", user=user):
            eventually(lambda: "process up" in (folder / "log").read_text())
            yield _at_port(url, port)


class Relay:
    """Stands before a database, and can stop passing bytes on without closing anything."""

    def __init__(self, url):
        self._far = ("127.0.0.1", urlsplit(url).port)
        self._listening = socket.create_server(("127.0.0.1", 0))
        self.url = _at_port(url, self._listening.getsockname()[1])
        self.hangs = False
        self._sockets = []
        self._silent = set()
        threading.Thread(target=self._accept, daemon=True).start()

    def silence_open_connections(self):
        """As a firewall does that has forgotten them. New ones work."""
        self._silent.update(self._sockets)

    def close(self):
        self.hangs = False
        for each in (self._listening, *self._sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                self._sockets.append(near := self._listening.accept()[0])
                self._sockets.append(far := socket.create_connection(self._far))
                for pair in ((near, far), (far, near)):
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=pair, daemon=True).start()

    def _carry(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                while self.hangs:
                    time.sleep(0.02)
                if source not in self._silent:
                    target.sendall(data)
        if source not in self._silent:
            with suppress(OSError):
                target.shutdown(socket.SHUT_RDWR)
