"""Ray probes outside addresses, so its test runs again where there is nothing but loopback."""

import os
import socket
import subprocess
import sys
import time

import pytest

from cluster import URLS, replicas, two_nodes
from footage import calm, grimace
from receivers import Webhooks, listening
from support import ADMIN, ROOT, Client, eventually, missing, streaming, tool


@pytest.mark.slow
def test_two_ray_nodes_serve_a_ward_and_replace_a_killed_replica(request):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
        apart = [
            tool("unshare"),
            "--net",
            *user,
            "sh",
            "-c",
            f'{tool("ip")} link set lo up && "$@"',
            "sh",
        ]
        if subprocess.run([*apart, "true"]).returncode:
            missing("A network namespace")
        again = [*apart, sys.executable, "-m", "pytest", "-q", "--slow", __file__]
        assert subprocess.run(again, cwd=ROOT, timeout=600).returncode == 0
        return

    showing = [calm]
    with (
        two_nodes(request.getfixturevalue("postgres").new_database(), ADMIN),
        Client(URLS[0]) as one,
        Client(URLS[1]) as two,
        Webhooks() as hook,
        listening(*URLS) as heard,
    ):
        eventually(lambda: len({replica.ppid() for replica in replicas()}) == 2, 120)
        hook.subscribe(one, kinds=["pain"])
        one.raise_alarm("a", grimace)
        two.put("/v1/beds/b", json={})
        with streaming("b", lambda: showing[0](), *URLS) as answers:
            eventually(lambda: one.get("/v1/beds/b").json()["level"] == "none")
            assert "Painwatch" in one.get("/").text and one.get("/web/station.js").is_success
            for replica in replicas():
                replica.kill()
            killed, showing[0] = time.monotonic(), grimace
            eventually(lambda: answers[-1][0] > killed + 1 and len(hook.raised()) >= 2, 120)
        eventually(
            lambda: len(replicas()) == 2 and len({a["uid"] for *_, a in heard if a["level"]}) == 2,
            120,
        )
        stored = {alarm["uid"] for alarm in two.alarms(kind="pain")}
    assert stored == {alarm["uid"] for alarm in hook.raised()} and len(stored) == 2
