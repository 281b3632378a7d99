import shutil
from types import SimpleNamespace

import pytest

from painwatch.doctor import examine
from support import run


def test_a_sound_installation_has_no_fault():
    result = run("doctor")
    assert (result.returncode, "bundle" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("setting", "part", "cure"),
    [
        ({"bundle": "/nowhere"}, "bundle", "unset PAINWATCH_BUNDLE"),
        ({"device": "cuda"}, "gpu", "PAINWATCH_DEVICE=cpu"),
        ({"database_url": f"sqlite:///{__file__}/db"}, "database", "restore a backup"),
        ({"threds": 2}, "settings", "PAINWATCH_THREADS"),
    ],
)
def test_a_fault_is_named_with_its_cure(monkeypatch, setting, part, cure):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = run("doctor", **setting)
    (fault,) = [line for line in result.stdout.splitlines() if line.startswith("fault")]
    assert (result.returncode, fault.split()[1], cure in fault) == (1, part, True)


def test_a_full_disk_is_a_fault(sqlite, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1e6))
    assert [finding.part for finding in examine() if finding.state == "fault"] == ["disk"]
