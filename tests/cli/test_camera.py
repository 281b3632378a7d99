"""`painwatch camera`, as a real process."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from launch import PAINWATCH
from link import Link
from painwatch.camera.feed import Feed
from painwatch.demo import CLIPS
from support import (
    ADMIN,
    command,
    environment,
    eventually,
    ffmpeg,
    free_port,
    process,
    run,
    served,
    tool,
)

_RTSP_SERVER = """
rtspAddress: 127.0.0.1:{port}
rtspTransports: [tcp]
rtmp: no
hls: no
webrtc: no
srt: no
authInternalUsers:
- {{user: cam, pass: "hunter2#", permissions: [{{action: publish}}, {{action: read}}]}}
paths: {{bed: {{}}}}
"""


@pytest.mark.slow
def test_a_camera_comes_back_when_the_server_does(tmp_path):
    with served(tmp_path, line=PAINWATCH) as (server, client):
        client.put("/v1/beds/a", json={})
        line = command("camera", CLIPS / "resting.mp4", "--loop", "--url", client.url, "--bed", "a")
        with process(line, tmp_path / "camera.log", env=environment(token=ADMIN)):
            eventually(lambda: client.get("/v1/beds/a").json()["status"] == "ok")
            server.kill()
            server.wait()
            with served(tmp_path, line=PAINWATCH, port=client.base_url.port) as (_, again):
                assert eventually(lambda: again.get("/v1/beds/a").json()["level"]) == "none"


@pytest.mark.parametrize(
    ("source", "bed", "token", "cause"),
    [
        ("nowhere.mp4", "a", ADMIN, "nowhere.mp4 cannot be read"),
        (CLIPS / "resting.mp4", "b", ADMIN, "no bed 'b'"),
        (CLIPS / "resting.mp4", "a", "wrong", "401"),
        (CLIPS / "resting.mp4", "a", "", "PAINWATCH_TOKEN"),
    ],
)
def test_a_camera_that_cannot_work_says_why(client, source, bed, token, cause):
    client.put("/v1/beds/a", json={})
    result = run("camera", source, "--url", client.url, "--bed", bed, token=token)
    assert (result.returncode, cause in result.stderr, "Traceback" in result.stderr) == (
        1,
        True,
        False,
    )


@contextmanager
def rtsp_camera(folder, port):
    (config := folder / "rtsp.yml").write_text(_RTSP_SERVER.format(port=port))
    film = [tool("ffmpeg"), "-re", "-stream_loop", "-1", "-i", CLIPS / "in-pain.mp4", "-g", "15"]
    film += ["-c:v", "libx264", "-preset", "ultrafast", "-rtsp_transport", "tcp", "-f", "rtsp"]
    with process([tool("mediamtx"), config], log := folder / "rtsp.log", cwd=folder):
        eventually(lambda: str(port) in log.read_text())
        with process([*film, f"rtsp://cam:hunter2%23@127.0.0.1:{port}/bed"], folder / "film.log"):
            yield


@pytest.mark.slow
def test_many_cameras_from_a_file_outlast_their_rtsp_server_and_log_no_password(
    client, real_models, tmp_path
):
    def status(bed):
        return client.get(f"/v1/beds/{bed}").json()["status"]

    port, log = free_port(), tmp_path / "camera.log"
    sources = {
        "rtsp": f"rtsp://cam:hunter2#@127.0.0.1:{port}/bed",
        "wrong": f"rtsp://cam:hunter3@127.0.0.1:{port}/bed",
        "file": CLIPS / "resting.mp4",
    }
    with (config := tmp_path / "cameras.toml").open("w") as file:
        for bed, source in sources.items():
            client.put(f"/v1/beds/{bed}", json={})
            file.write(f"[[camera]]\nbed = '{bed}'\nsource = '{source}'\nloop = true\nfps = 10\n")
    line = command("camera", "--config", config, "--url", client.url)
    with process(line, log, env=environment(token=ADMIN)):
        with rtsp_camera(tmp_path, port):
            assert eventually(lambda: client.alarms(kind="pain"), 60)[0]["bed"] == "rtsp"
        eventually(lambda: status("rtsp") == "no_camera")
        with rtsp_camera(tmp_path, port):
            eventually(lambda: status("rtsp") == status("file") == "ok")
    assert "Bed wrong: no picture from the camera (it refuses the login" in log.read_text()
    assert "hunter" not in log.read_text()


@pytest.mark.slow
def test_a_healthy_camera_does_not_wait_for_silent_ones(tmp_path, monkeypatch):
    monkeypatch.setattr("painwatch.camera.video._TIMEOUT_SECONDS", 60)
    port = free_port()
    with rtsp_camera(tmp_path, port), socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"rtsp://127.0.0.1:{silent.getsockname()[1]}/bed"
        feeds = [Feed(url, str(number)) for number in range(4)]
        with ThreadPoolExecutor() as threads:
            waiting = [threads.submit(feed.take) for feed in feeds]
            silent.settimeout(20)
            connections = [silent.accept()[0] for _ in feeds]
            with closing(Feed(f"rtsp://cam:hunter2#@127.0.0.1:{port}/bed", "a")) as healthy:
                assert threads.submit(healthy.take).result(30).picture().shape == (288, 288, 3)
            assert not any(each.done() for each in waiting)
            for each in (*connections, silent, *feeds):
                each.close()


@pytest.mark.slow
def test_1080p_gets_through_a_poor_link_to_an_alarm(client, real_models, tmp_path):
    film = tmp_path / "wide.mp4"
    filters = "pad=1920:1080:800:400:gray,noise=alls=8:allf=t"
    ffmpeg("-i", CLIPS / "in-pain.mp4", "-t", 10, "-vf", filters, "-preset", "ultrafast", film)
    client.put("/v1/beds/a", json={})
    link = Link(client.url, 2e6, 0.3)
    with link.opened() as url:
        result = run("camera", film, "--url", url, "--bed", "a", token=ADMIN)
    frames = int(result.stdout.split()[0])
    assert link.bytes_sent / frames < 2e6 / 8 / 5, "five of these frames must fit into a second"
    assert eventually(lambda: client.alarms(kind="pain"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[camera]]\nbed = 'a'\nsource = hunter2", "not TOML"),
        ("[[camera]]\nbed = 'a'\nsorce = 'hunter2'", "camera 1 source"),
        ("[[camera]]\nbed = 'a'\nsource = 'hunter2'\n" * 2, "2 cameras"),
        ('[[camera]]\nbed = "a"\nsource = "C:\\Users\\hunter2.mp4"', "single quotes"),
        ('[[camera]]\nbed = "a"\nsource = "D:\\videos\\hunter2.mp4"', "single quotes"),
        ('[[camera]]\nbed = "a"\nsource = "C:\\temp\\new.mp4"', "single quotes"),
        ("[[camera]]\nbed = 'a'\nsource = 'hunter2'\naspect = 'wide'", "such as 16:9"),
    ],
)
def test_a_wrong_camera_file_is_explained_without_being_quoted(tmp_path, text, cause):
    (config := tmp_path / "cameras.toml").write_text(text)
    result = run("camera", "--config", config)
    assert (result.returncode, cause in result.stderr) == (1, True)
    assert "hunter2" not in result.stderr
