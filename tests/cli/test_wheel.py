import os
import subprocess
import sys
import zipfile

from support import ROOT, command, eventually, process


def test_the_wheel_holds_all_that_the_demo_needs(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    assert (site / "painwatch_migrations" / "env.py").exists()
    assert (site / "painwatch" / "web" / "index.html").exists()
    log, env = tmp_path / "log", os.environ | {"PYTHONPATH": str(site), "TMPDIR": str(tmp_path)}
    with process(command("demo", "--port", 0), log, env=env, cwd=tmp_path):
        assert eventually(lambda: "pain alarm" in log.read_text(), 60)
