import json

import cv2
import numpy as np
import pytest

from footage import calm, empty_bed, grimace
from painlab.evaluation import patients
from painlab.evaluation.statistics import auc
from painwatch.demo import CLIPS
from support import jpeg, run, shared


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_folder_is_read_recursively_and_a_bad_file_loses_nothing(tmp_path, monkeypatch):
    (inner := tmp_path / "in" / "[b]ed").mkdir(parents=True)
    files = {
        "a.JPG": jpeg(grimace()),
        "b.jpg": b"",
        "c.mp4": b"text",
        "d.jpeg": jpeg(calm()),
        "e.txt": b"",
    }
    for name, content in (
        files | {"f.jpg": jpeg(empty_bed()), "._a.jpg": b"resource fork"}
    ).items():
        (inner / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    result = run("analyze", "./in/", "gone.png", "--json")
    assert [
        (line["source"], line.get("level") or line.get("status") or line["type"])
        for line in lines(result)
    ] == [
        ("./in/[b]ed/a.JPG", "severe"),
        ("./in/[b]ed/b.jpg", "error"),
        ("./in/[b]ed/c.mp4", "error"),
        ("./in/[b]ed/d.jpeg", "none"),
        ("./in/[b]ed/f.jpg", "no_face"),
        ("gone.png", "error"),
    ]
    assert result.returncode == 1 and "e.txt" in result.stderr


@pytest.mark.slow
def test_the_summary_shows_one_alarm_among_the_demos_clips():
    rows = {
        clip.stem: row
        for row in run("analyze", CLIPS).stdout.splitlines()
        for clip in CLIPS.iterdir()
        if clip.name in row
    }
    assert {clip: row.count("at ") for clip, row in rows.items()} == {
        "asleep": 0,
        "in-pain": 1,
        "resting": 0,
        "smiling": 0,
    }


def test_a_truncated_video_is_scored_as_far_as_it_goes_and_reported(tmp_path):
    video = cv2.VideoWriter(
        str(path := tmp_path / "cut.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (288, 288)
    )
    for _ in range(60):
        video.write(calm())
    video.release()
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    *readings, last = lines(run("analyze", path, "--json"))
    assert [reading["frame"] for reading in readings] == list(range(len(readings)))
    assert readings[10]["time"] == "1970-01-01T00:00:01.000Z"
    assert "truncated" in last["message"]


def test_faces_that_nobody_here_made():
    found = lines(run("analyze", shared("faces"), "--json"))
    pain = np.array(["/pain/" in line["source"] for line in found])
    assert {line["status"] for line in found} == {"ok"}
    flagged = np.array([line["level"] != "none" for line in found])
    # A still has no baseline, so a few lined faces get a level. The next test plays them as stays.
    assert flagged[pain].all() and flagged[~pain].mean() <= 0.1
    assert auc(pain, np.array([line["score"] for line in found])) >= 0.98


@pytest.mark.slow
def test_such_faces_are_quiet_at_rest_and_alarm_in_a_grimace_declared_or_not(sessions):
    planned = patients.scripts(shared("faces"), None, None, None)
    stays = [(sort, script) for sort, script in planned if "synpain" in script.person]
    assert len(stays) == 12
    for sort, script in stays:
        outcome = patients.play(sessions, script)
        in_pain = sort != "no_pain"
        assert not outcome.alarmed_at_rest, script
        assert (outcome.delay <= 3, outcome.vas >= 3) == (in_pain, in_pain), script


def test_such_grimaces_alarm_within_2_s_of_admission(sessions):
    paths = sorted(shared("faces").glob("pain/*"))
    scripts = [patients.Script(path.stem, None, (path,), seconds=2) for path in paths]
    assert [patients.play(sessions, script).delay <= 2 for script in scripts] == [True] * 4


def test_it_draws_a_timeline(tmp_path):
    assert run("analyze", CLIPS / "in-pain.mp4", "--plot", tmp_path / "p.svg").returncode == 0
    assert "in-pain.mp4" in (tmp_path / "p.svg").read_text()
