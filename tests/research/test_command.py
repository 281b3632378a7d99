import json
import shutil
import signal
from pathlib import Path

import av
import numpy as np
import pandas
import psutil
import pytest
from pandas.testing import assert_frame_equal
from typer.testing import CliRunner

import painwatch
from painlab.datasets import exports
from painlab.datasets.tables import TableError
from painmodels.bundle import DEFAULT_BUNDLE, Bundle
from painmodels.labels import pspi
from painwatch.analysis.batch import Batch
from painwatch.analysis.options import Choice, Options
from painwatch.analysis.scorer import Scorer, Task
from painwatch.camera.video import Video
from painwatch.cli.main import app
from painwatch.monitor.offline import OfflineBed
from support import command, environment, eventually, ffmpeg, process, run


def analyze(*arguments):
    """Runs the command in this process."""
    line = ["analyze", "--jobs", "1", *map(str, arguments)]
    return CliRunner().invoke(app, line, catch_exceptions=False)


def test_the_version():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"painwatch {painwatch.__version__}\n"


def test_the_tables_are_those_from_python(study):
    shutil.copy(study / "rest.mp4", study / 'Zoë, "b".mp4')
    assert analyze("study", "--csv", "a.csv", "--landmarks", "--summary", "b.csv").exit_code == 0
    results = painwatch.analyze("study", landmarks=True)
    frames = pandas.read_csv("a.csv")
    assert_frame_equal(frames, pandas.DataFrame(results))
    files = pandas.DataFrame(results.summaries()).astype({"error": float})
    assert_frame_equal(pandas.read_csv("b.csv"), files)
    lost = frames[frames.status != "ok"]
    assert len(lost) == 12 and lost.loc[:, "level":"roll"].isna().all(axis=None)
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "b.csv", "study"]


def test_our_openface_reader_reads_the_same_units(study, sessions):
    shutil.copy(study / "lost.mp4", "=a.mp4")
    analyze("=a.mp4", "--csv", "a.csv")
    bed = OfflineBed(sessions)
    seen = [bed.see(picture, seconds)[1].units for seconds, picture in Video("=a.mp4")]
    expected = np.array([np.full(20, np.nan) if units is None else units for units in seen])
    assert np.isnan(expected[12:24]).all()
    read = exports.exported_units(Path("a.csv"))
    assert np.allclose(read, expected, rtol=0, atol=2e-4, equal_nan=True)
    frames = pandas.read_csv("a.csv")
    assert np.allclose(frames.pspi, pspi(expected), atol=0.003, equal_nan=True)
    assert set(frames.source) == {"'=a.mp4"}
    analyze("study", "--csv", "a.csv")
    with pytest.raises(TableError, match="a second recording"):
        exports.exported_units(Path("a.csv"))


def test_json_gives_alarms_only_when_asked(clips):
    plain, more = (
        [json.loads(line) for line in analyze(clips / "pain.mp4", *options).stdout.splitlines()]
        for options in (["--json"], ["--json", "--alarms"])
    )
    assert list(plain[0]) == ["type", "frame", "time", "status", "level", "score", "vas", "source"]
    (alarm,) = [line for line in more if line not in plain]
    assert alarm["type"] == "alarm" and alarm["seconds"] == pytest.approx(1.75, abs=0.3)


def test_two_people_name_the_cure(clips):
    assert "--face left" in analyze(clips / "two.mp4").stderr
    cured = analyze(clips / "two.mp4", "--region", "0.5,0,1,1")
    assert "severe" in cured.stdout and not cured.stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("stduy --csv old.csv", "left as it is"),
        ("study gone.mp4 --csv old.csv", "left as it is"),
        ("labels.csv --csv old.csv", "No frame could be read"),
        ("study --csv labels.csv", "not an earlier output"),
        ("study --summary old.csv", "not an earlier output"),
        ("--csv study/pain.mp4 study/rest.mp4", "not an earlier output"),
        ("study/rest.mp4 --video study/pain.mp4", "not an earlier output"),
        ("study/rest.mp4 --video study/rest.mp4", "is an input"),
        ("study --video a.mp4", "must name a folder"),
        ("study --video study/copies", "must lie outside"),
        ("study --csv a.csv --summary a.csv", "the same name"),
        ("study --csv nowhere/a.csv", "its folder does not exist"),
        ("study --csv old.csv --baseline gone.jpg", "gone.jpg"),
        ("study --csv old.csv --region 1,2", "fractions"),
    ],
)
def test_a_mistake_loses_nothing(study, line, words):
    Path("labels.csv").write_text("source,NRS\na.mp4,3\n")
    Path("old.csv").write_text('"source","frame","seconds","status","level","score"\n')

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    before = contents()
    result = analyze(*line.split())
    assert result.exit_code == 1 and words in result.stderr
    assert contents() == before


@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.mkv"])
def test_the_annotated_video_plays_with_the_sources_times(study, name):
    ffmpeg("-i", "study/lost.mp4", "-vf", "scale=301:287", "-c:v", "ffv1", "odd.mkv")
    for _ in range(2):
        assert analyze("odd.mkv", "--video", name).exit_code == 0
    with av.open(name) as container:
        assert container.streams.video[0].codec_context.name == "vp9"
    times, pictures = zip(*Video(name), strict=True)
    assert times == pytest.approx(np.arange(36) / 12, abs=0.002)
    green = [(each[40:, :, 1].astype(int) - each[40:, :, 2] > 40).sum() for each in pictures]
    assert green[5] > 300 and green[18] == 0


def test_several_cores_give_what_one_gives_even_for_bad_files(study):
    (study / "bad.mp4").write_text("text")
    ffmpeg("-i", study / "pain.mp4", "-c:v", "mjpeg", cut := study / "cut.avi")
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    ffmpeg("-i", study / "pain.mp4", "-frames:v", 1, study / "still.png")
    one = analyze("study", "--json", "--csv", "1.csv", "--summary", "1s.csv")
    outputs = ("--csv", "2.csv", "--summary", "2s.csv", "--video", "copies")
    two = run("analyze", "study", "--json", "--jobs", 2, *outputs)
    assert (one.exit_code, one.stdout) == (1, two.stdout) and two.returncode == 1
    assert Path("1.csv").read_bytes() == Path("2.csv").read_bytes()
    assert Path("1s.csv").read_bytes() == Path("2s.csv").read_bytes()
    copies = sorted(path.name.split(".")[0] for path in Path("copies").iterdir())
    assert copies == ["cut", "lost", "pain", "rest", "still"]
    with pytest.warns(painwatch.SourceWarning):
        frames = pandas.DataFrame(painwatch.analyze("study", jobs=2))
    assert_frame_equal(frames, pandas.read_csv("1.csv"))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_batch_resumes(study, tmp_path, how):
    for number in range(6):
        shutil.copy(study / "pain.mp4", study / f"{number}.mp4")
    analyze("study", "--csv", "a.csv")
    whole = Path("a.csv").read_bytes()
    line = command("analyze", "study", "--csv", "a.csv", "--jobs", 2)
    with process(line, tmp_path / "log", env=environment()) as child:
        eventually(lambda: list(Path(".a.csv.resume").glob("*.jsonl")))
        workers = psutil.Process(child.pid).children()
        child.send_signal(how)
        assert child.wait(30) != 0
    eventually(lambda: all(map(has_ended, workers)))
    assert Path("a.csv").read_bytes() == whole
    assert "Resuming" in analyze("study", "--csv", "a.csv").stderr
    assert Path("a.csv").read_bytes() == whole
    assert not list(Path().glob(".a.csv*"))


def has_ended(worker):
    try:
        return worker.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_only_the_same_work_is_resumed(study, tmp_path):
    scorer = Scorer(Bundle.open(), "cpu", Options())
    task = Task("study/pain.mp4", ("study/rest.mp4",))

    def is_resumed(scorer=scorer, task=task):
        return Batch(scorer, [task], 1, tmp_path).resumed

    for changed in ("rest.mp4", "pain.mp4"):
        for _, rows in Batch(scorer, [task], 1, tmp_path):
            list(rows)
        assert is_resumed()
        assert not is_resumed(task=task._replace(baseline=()))
        assert not is_resumed(Scorer(Bundle.open(), "cpu", Options(face=Choice.LEFT)))
        other = Bundle.open(shutil.copytree(DEFAULT_BUNDLE, tmp_path / changed))
        other.manifest.window.resting_units[0] += 0.1
        assert not is_resumed(Scorer(other, "cpu", Options()))
        shutil.copy(study / "lost.mp4", study / changed)
        assert not is_resumed()


def test_a_name_that_is_not_unicode_is_escaped(study):
    (study / "rest.mp4").rename(name := "caf\udce9.mp4")
    assert r"caf\udce9" in analyze(name, "--csv", "a.csv", "--plot", "a.png").stdout
    assert set(pandas.read_csv("a.csv").source) == {r"caf\udce9.mp4"}
