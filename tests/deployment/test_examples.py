import os
import re
import sys
from contextlib import ExitStack

from painwatch.demo import CLIPS
from support import ADMIN, ROOT, eventually, free_port, process


def test_the_integration_examples_work_together(client, real_models, tmp_path):
    text = (ROOT / "docs" / "integration.md").read_text(encoding="utf-8")
    ports = {":8000": f":{client.base_url.port}", "9000": str(free_port())}
    text = re.sub("|".join(ports), lambda found: ports[found[0]], text)
    camera, dashboard, nurse_call = re.findall(r"```python\n(.*?)```", text, re.S)
    client.put("/v1/beds/12", json={})
    env = os.environ | {"TOKEN": ADMIN, "no_proxy": "127.0.0.1"}
    with ExitStack() as stack:

        def start(code, name):
            line = [sys.executable, "-uc", code, CLIPS / "in-pain.mp4"]
            stack.enter_context(process(line, tmp_path / name, env=env))
            return (tmp_path / name).read_text

        called, shown = start(nurse_call, "called"), start(dashboard, "shown")
        eventually(lambda: client.items("/v1/destinations"))
        answered = start(camera, "answered")
        eventually(lambda: "alarm.raised 12" in called() and "('12', 'pain'" in shown())
    assert "0 ok none" in answered()
