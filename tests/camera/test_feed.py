"""Which of a source's frames are passed on."""

import threading
import time
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from footage import calm
from painwatch.camera.feed import Feed
from painwatch.camera.video import VideoFrame
from support import jpeg


@contextmanager
def mjpeg_camera(rate):
    """Yields the URL of a camera that states no times, and the list of the frames that it sent."""
    sent = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n")
            self.wfile.write(b"Content-Type: multipart/x-mixed-replace; boundary=next\r\n\r\n")
            with suppress(OSError):
                while True:
                    sent.append(jpeg(calm()))
                    part = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"
                    self.wfile.write(part % (len(sent[-1]), sent[-1]))
                    time.sleep(1 / rate)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/video", sent


def test_a_camera_that_states_no_times_keeps_its_own_rate():
    with mjpeg_camera(rate=5) as (url, sent), closing(Feed(url, "a", rate=5)) as feed:
        shots = [feed.take() for _ in range(10)]
        assert len(sent) < 20
    assert shots[-1].picture().shape == (288, 288, 3)


@pytest.mark.parametrize(("source", "limit", "kept"), [(5, 5, 5), (30, 10, 10), (25, 10, 10)])
def test_frames_are_thinned_to_the_rate_despite_jitter(source, limit, kept):
    jitter = np.random.default_rng(0).uniform(0, 0.4, 100 * source)
    frames = (VideoFrame((n + late) / source, calm) for n, late in enumerate(jitter))
    thinned = Feed("0", "a", rate=limit)._thinned(frames)
    assert len(list(thinned)) == pytest.approx(100 * kept, abs=2)
