"""Real processes: `serve`, `token` and `demo`."""

import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from footage import grimace
from launch import PAINWATCH
from painmodels.bundle import DEFAULT_BUNDLE
from support import (
    ADMIN,
    Client,
    bearer,
    command,
    environment,
    eventually,
    play,
    process,
    run,
    served,
    shared,
)


@pytest.mark.slow
def test_videos_that_nobody_here_made_alarm_rightly_and_it_survives_a_kill(tmp_path):
    videos = {path.stem: path for path in shared("videos").glob("*/*")}
    pain = {bed for bed, path in videos.items() if path.parent.name == "pain"}
    with served(tmp_path, line=PAINWATCH) as (server, client):

        def stream(bed):
            client.put(f"/v1/beds/{bed}", json={})
            token = client.token("camera", bed, bed=bed)
            return run(
                "camera", videos[bed], "--url", client.url, "--bed", bed, token=token
            ).returncode

        with ThreadPoolExecutor(2) as pool:
            assert set(pool.map(stream, sorted(videos))) == {0}
        alarms = client.alarms(kind="pain")
        assert sorted(alarm["bed"] for alarm in alarms) == sorted(pain)
        for bed in pain:
            assert (
                max(
                    row["vas"] or 0
                    for row in client.get(f"/v1/beds/{bed}/readings").json()["items"]
                )
                >= 3
            )
        pictures = {
            alarm["id"]: client.get(f"/v1/alarms/{alarm['id']}/frame").content for alarm in alarms
        }
        server.kill()
    with served(tmp_path, line=PAINWATCH) as (_, client):
        kept = {
            a["id"]: client.get(f"/v1/alarms/{a['id']}/frame").content
            for a in client.alarms(kind="pain")
        }
    assert kept == pictures and all(jpeg.startswith(b"\xff\xd8") for jpeg in kept.values())


def test_an_episode_that_outlasts_a_restart_is_still_one_alarm(tmp_path):
    with served(tmp_path, line=PAINWATCH) as (_, client):
        alarm = client.raise_alarm("a", grimace)
    with served(tmp_path, line=PAINWATCH) as (server, client), client.socket("a") as socket:
        play(socket, grimace, 3)
        server.terminate()
        server.wait(30)
    with served(tmp_path, line=PAINWATCH) as (_, client):
        assert [each["id"] for each in client.alarms(kind="pain")] == [alarm["id"]]


def test_the_first_start_shows_an_admin_token_once(tmp_path):
    log = tmp_path / "server.log"
    with served(tmp_path, admin_token=""):
        (token,) = re.findall(r"pw_\S+", log.read_text())
    with served(tmp_path, admin_token="") as (_, client):
        assert "pw_" not in log.read_text()
        assert client.get("/v1/tokens", headers=bearer(token)).status_code == 200


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ({"devise": "cpu"}, "PAINWATCH_DEVISE"),
        ({"device": "tpu"}, "PAINWATCH_DEVICE"),
        ({"database_url": "mysql://user:secret@localhost/db"}, "PAINWATCH_DATABASE_URL"),
        ({"database_url": "postgresql://user:secret@127.0.0.1:1/db"}, "cannot be opened"),
        ({"bundle": "/nowhere"}, "/nowhere/manifest.json"),
    ],
)
def test_a_wrong_setting_stops_the_start(setting, named):
    result = run("serve", "--port", 0, **setting)
    assert (result.returncode, named in result.stderr) == (1, True)
    assert "secret" not in result.stderr and "Traceback" not in result.stderr


def test_a_corrupt_bundle_stops_the_start(tmp_path):
    bundle = shutil.copytree(DEFAULT_BUNDLE, tmp_path / "bundle")
    (bundle / "face.onnx").write_bytes(b"not a network")
    result = run("serve", "--port", 0, bundle=bundle)
    assert (result.returncode, "face.onnx is corrupt" in result.stderr) == (1, True)


def test_tokens_made_on_the_command_line_work_at_once(client):
    token = run("token", "create", "[red]Ana", "--role", "nurse", "--ward", "east").stdout.strip()
    assert client.get("/v1/beds", headers=bearer(token)).status_code == 200
    assert "[red]Ana" in run("token", "list").stdout
    assert "exists already" in run("token", "create", "[red]Ana", "--role", "nurse").stderr
    assert run("token", "revoke", "[red]Ana").returncode == 0
    assert client.get("/v1/beds", headers=bearer(token)).status_code == 401


@pytest.mark.slow
def test_the_demo_alarms_for_the_bed_in_pain_and_keeps_nothing(tmp_path):
    log = tmp_path / "demo.log"
    (scratch := tmp_path / "scratch").mkdir()
    env = environment(admin_token=ADMIN) | {"TMPDIR": str(scratch)}
    with process(
        command("demo", "--port", 0), log, env=env, cwd=scratch, stdin=subprocess.DEVNULL
    ) as demo:
        eventually(lambda: "pain alarm in bed 2" in log.read_text(), 60)
        with Client(re.findall(r"(http://\S+)/#token=", log.read_text())[0]) as client:
            assert [alarm["bed"] for alarm in client.alarms(state="raised")] == ["2"]
            statuses = [bed["status"] for bed in client.items("/v1/beds")]
            assert statuses == ["ok"] * 4 + ["paused", "ok", "ok", "no_camera"]
            assert client.get("/v1/station").json()["made_up"]
            assert {alarm["bundle"] for alarm in client.alarms(state="resolved")} == {"made-up"}
            assert len(client.items("/v1/beds/7/readings", step=3600)) >= 8
            unjudged = client.alarms(shadow=True, judged=False, kind="pain")
            assert [alarm["bed"] for alarm in unjudged] == ["7"] * 4
            assert client.get(f"/v1/alarms/{unjudged[0]['id']}/frame").is_success
            assert client.items("/v1/beds/3/interventions")[0]["reassessment"] == "overdue"
        demo.terminate()
        assert demo.wait(30) == 0
    assert not list(scratch.glob("painwatch*")) and not (tmp_path / "data").exists()
