"""Two Ray nodes on this machine, running `docker/serve.yaml`, and what that costs a frame."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil

from rig import Load, Rows, admin, footage, percentile, served

URLS = ["http://127.0.0.1:8000", "http://127.0.0.1:8001"]
_CONFIG = Path(__file__).parents[1] / "docker" / "serve.yaml"


def replicas() -> list[psutil.Process]:
    started = psutil.Process().children(recursive=True)
    running = (each for each in started if each.status() != psutil.STATUS_ZOMBIE)
    return [each for each in running if "ServeReplica" in "".join(each.cmdline())]


def _wait_for(url: str) -> None:
    with admin(url) as client:
        for _ in range(600):
            with suppress(httpx.HTTPError):
                if client.get(url).is_success:
                    return
            time.sleep(0.2)
    raise TimeoutError(f"{url} does not answer")


@contextmanager
def two_nodes(database_url: str, token: str) -> Iterator[None]:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("Ray probes outside addresses: run this under `unshare --net`")
    env = os.environ | {
        "PAINWATCH_DATABASE_URL": database_url,
        "PAINWATCH_ADMIN_TOKEN": token,
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_SERVE_WORKER_PROXY_HTTP_PORT": "8001",
    }
    ray, serve = (str(Path(sys.executable).with_name(name)) for name in ("ray", "serve"))
    node = [ray, "start", "--block", "--num-cpus=2", "--object-store-memory=200000000"]
    with TemporaryDirectory() as folder, ExitStack() as stack:

        def start(*options: str) -> None:
            line = [*node, "--disable-usage-stats", *options]
            child = stack.enter_context(subprocess.Popen(line, env=env, stdout=subprocess.DEVNULL))
            stack.callback(_kill_all, psutil.Process(child.pid))

        start("--head", f"--temp-dir={folder}")
        _wait_for("http://127.0.0.1:8265/api/gcs_healthz")
        start("--address=127.0.0.1:6379", "--dashboard-agent-listen-port=0")
        subprocess.run([serve, "deploy", _CONFIG], env=env, check=True, stdout=subprocess.DEVNULL)
        for url in URLS:
            _wait_for(f"{url}/readyz")
        yield


def _kill_all(parent: psutil.Process) -> None:
    for process in (*parent.children(recursive=True), parent):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def cluster(seconds: float) -> Rows:
    """BENCH_DATABASE_URL names an empty PostgreSQL database, by its Unix socket."""

    def measure(name: str, url: str) -> tuple[str, str]:
        peak = Load(seconds).run(url, footage()).rate
        calm = Load(seconds).run(url, footage(), rate=80).latencies
        cost = f"{1000 * (os.cpu_count() or 1) / peak:.1f} ms of a core each"
        return name, f"{peak:.0f} frames/s, {cost}; median {percentile(calm, 50)} at 80 frames/s"

    database = os.environ["BENCH_DATABASE_URL"]
    with served(database_url=database) as server:
        yield measure("`serve` on PostgreSQL", server.url)
    with two_nodes(database, "benchmark"):
        yield measure("Ray Serve, two nodes on the same cores", URLS[0])
