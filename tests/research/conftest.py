import pytest

from painwatch.demo import CLIPS
from support import ffmpeg

ONSET = ("-ss", 2, "-t", 3, "-i", CLIPS / "in-pain.mp4")
REST = ("-t", 3, "-i", CLIPS / "resting.mp4")
# The smaller clip's edges are smeared outwards, since a still face in a frame is taken for a photo.
SIDE_BY_SIDE = "[0]scale=230:230,pad=288:288,fillborders=right=58:bottom=58[a];[a][1]hstack"


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """Videos of 36 frames. In `lost`, the picture is blank from 1 s to 2 s."""
    folder = tmp_path_factory.mktemp("clips")
    recipes = {
        "pain": ONSET,
        "rest": REST,
        "lost": (*REST, "-vf", "drawbox=c=gray:t=fill:enable='between(t,1,1.99)'"),
        "two": (*REST, *ONSET, "-filter_complex", SIDE_BY_SIDE),
    }
    for name, recipe in recipes.items():
        ffmpeg(*recipe, "-crf", 16, "-preset", "veryfast", folder / f"{name}.mp4")
    return folder


@pytest.fixture
def study(clips, tmp_path, monkeypatch):
    """The folder `study` in the working directory, with three videos."""
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "study"
    folder.mkdir()
    for name in ("lost.mp4", "pain.mp4", "rest.mp4"):
        (folder / name).write_bytes((clips / name).read_bytes())
    return folder
