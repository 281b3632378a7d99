"""As much of the containers as runs without a Docker engine."""

import json
import os
import re
import shutil
import ssl
import subprocess
import sys

import httpx
import pytest
from websockets.sync.client import connect

from receivers import events
from scripted import grimace
from support import ADMIN, ROOT, bearer, eventually, free_port, play, process, tool


def compose(**variables):
    line = [tool("docker-compose"), "--env-file", os.devnull, "--profile", "gpu", "config"]
    env = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run([*line, "--format", "json"], cwd=ROOT, env=env, capture_output=True)


def test_compose_has_no_default_password_and_opens_only_the_proxy():
    assert b"DATABASE_PASSWORD" in compose(ADMIN_TOKEN="t").stderr
    assert b"ADMIN_TOKEN" in compose(DATABASE_PASSWORD="p").stderr
    services = json.loads(compose(DATABASE_PASSWORD="p", ADMIN_TOKEN="t").stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    targets = {service["build"]["target"] for service in services.values() if "build" in service}
    assert targets == {"cpu", "cuda"} <= set(re.findall(r"AS (\S+)", dockerfile()))


def dockerfile():
    return (ROOT / "Dockerfile").read_text()


@pytest.mark.slow
def test_the_images_own_steps_install_a_healthy_server_without_torch(tmp_path):
    stage, (source, home) = dockerfile().split("\nFROM ")[1], (tmp_path / n for n in "sh")
    source.mkdir()
    for sources, target in re.findall(r"^COPY (.+) (\S+)$", stage, re.M):
        for name in sources.split():
            (shutil.copy if target == "./" else shutil.copytree)(ROOT / name, source / target)
    for step in re.findall(r"^RUN (.+)$", stage, re.M):
        step = step.replace("/opt/painwatch", str(home)).replace("python ", f"{sys.executable} ")
        subprocess.run(step, shell=True, cwd=source, check=True, capture_output=True)
    shutil.rmtree(source)
    assert not list(home.glob("lib/*/site-packages/torch*"))

    def listed(instruction):
        return json.loads(re.search(rf"^{instruction}.*? (\[.*)$", dockerfile(), re.M)[1])

    port, env = str(free_port()), {"PATH": f"{home}/bin", "PAINWATCH_DATA_DIR": f"{tmp_path}/data"}
    start = [*listed("ENTRYPOINT"), *listed("CMD"), "--host", "127.0.0.1", "--port", port]
    check = [part.replace("8000", port) for part in listed("HEALTHCHECK")]

    def healthy():
        return subprocess.run(check, env=env, capture_output=True).returncode == 0

    assert not healthy()
    with process(start, tmp_path / "log", env=env):
        eventually(healthy, 60)
    with process(["painwatch", "demo", "--port", "0"], log := tmp_path / "log", env=env) as demo:
        eventually(lambda: "pain alarm" in log.read_text(), 60)
        demo.terminate()
        assert demo.wait(30) == 0
    shutil.rmtree(home)


def test_frames_and_events_pass_through_the_proxy_over_tls(client, tmp_path):
    site = f"localhost:{free_port()}"
    env = {"SITE": site, "BIND": "127.0.0.1", "UPSTREAM": client.url, "HOME": str(tmp_path)}
    line = [tool("caddy"), "run", "--config", ROOT / "docker" / "Caddyfile"]
    client.put("/v1/beds/a", json={})
    with process(line, log := tmp_path / "log", env=env):
        eventually(lambda: "certificate obtained" in log.read_text())
        trust = ssl.create_default_context(cafile=next(tmp_path.rglob("root.crt")))
        options = {"additional_headers": bearer(ADMIN), "ssl": trust, "proxy": None}
        with (
            httpx.Client(headers=bearer(ADMIN), verify=trust, trust_env=False) as secure,
            secure.stream("GET", f"https://{site}/v1/events", timeout=30) as response,
            connect(f"wss://{site}/v1/beds/a/stream", **options) as socket,
        ):
            play(socket, grimace, 1)
            assert next(events(response))[1] == "alarm.raised"
            link = secure.get(f"https://{site}/fhir/Flag").json()["link"][0]["url"]
            assert link.startswith(f"https://{site}/")


def test_the_proxy_logs_no_token_and_no_patient_while_the_server_is_down(tmp_path):
    site = f"localhost:{free_port()}"
    upstream = f"127.0.0.1:{free_port()}"
    env = {"SITE": site, "BIND": "127.0.0.1", "UPSTREAM": upstream, "HOME": str(tmp_path)}
    line = [tool("caddy"), "run", "--config", ROOT / "docker" / "Caddyfile"]
    headers = {"Sec-WebSocket-Protocol": "painwatch, bearer.hunter2", "Referer": "/?patient=MRN-7"}
    with process(line, log := tmp_path / "log", env=env):
        eventually(lambda: "certificate obtained" in log.read_text())
        trust = ssl.create_default_context(cafile=next(tmp_path.rglob("root.crt")))
        url = f"https://{site}/fhir/Flag?patient=MRN-7"
        assert httpx.get(url, headers=headers, verify=trust, trust_env=False).status_code == 502
        eventually(lambda: "/fhir/Flag" in log.read_text())
    assert "hunter2" not in log.read_text() and "MRN-7" not in log.read_text()
