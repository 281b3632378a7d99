"""`painwatch camera` streams one source, or a file's list of cameras, to a server."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from painwatch.camera.source import is_live, parse_aspect
from painwatch.cli.console import err, fail, out, reporting, start_logging

if TYPE_CHECKING:
    from painwatch.settings import Settings


def _aspect(text: str) -> Fraction:
    try:
        return parse_aspect(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


Aspect = Annotated[
    Fraction | None,
    typer.Option(
        parser=_aspect, metavar="W:H", help="The picture's true shape, if a video looks squeezed."
    ),
]


def camera(
    source: Annotated[
        str | None, typer.Argument(help="A video file, a webcam's number or an RTSP or HTTP URL.")
    ] = None,
    bed: Annotated[
        str | None, typer.Option(help="The bed, which must exist on the server.")
    ] = None,
    config: Annotated[
        Path | None, typer.Option(help="A TOML file of cameras, instead of SOURCE and --bed.")
    ] = None,
    url: Annotated[str, typer.Option(help="The server.")] = "http://127.0.0.1:8000",
    token: Annotated[
        str | None, typer.Option(help="Other users can see a command line: prefer PAINWATCH_TOKEN.")
    ] = None,
    loop: Annotated[bool, typer.Option("--loop", help="Play a file again and again.")] = False,
    fps: Annotated[float, typer.Option(min=1, max=120, help="Frames a second, at most.")] = 30,
    aspect: Aspect = None,
) -> None:
    """Stream video to a server. A file plays in real time; a lost connection is made again."""
    from painmodels.images import BadImageError
    from painwatch.camera.client import Camera, RefusedError, stream_url
    from painwatch.camera.feed import Feed
    from painwatch.camera.fleet import ConfigError, Fleet
    from painwatch.camera.video import VideoError
    from painwatch.settings import Settings

    one_camera = source and bed and not config
    many_cameras = config and not source and not bed
    if not (one_camera or many_cameras):
        fail("Give either SOURCE and --bed, or --config")
    start_logging()
    answers = _Answers()

    with reporting(ConfigError, RefusedError, BadImageError), suppress(KeyboardInterrupt):
        settings = Settings.from_environment()
        token = token or _token_from(settings)
        if config:
            Fleet.read(config).run(url, token)
            return
        assert source and bed
        if not token:
            fail("Set PAINWATCH_TOKEN to a camera's token; `painwatch token create` makes one.")
        try:
            feed = Feed(source, bed, loop, fps, aspect)
            Camera(feed, stream_url(url, bed), token.strip(), answers.add).run()
        except VideoError as error:
            # A live source is not named, since its URL may hold a password.
            name = "The camera" if is_live(source) else source
            fail(f"{name} cannot be read: {error}")
    out.print(answers.summary())


def _token_from(settings: "Settings") -> str | None:
    secret = settings.token or settings.admin_token
    if not secret:
        return None
    return secret.get_secret_value()


class _Answers:
    """Counts the server's answers, and prints a line whenever the bed's state changes."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._printed_state = ""

    def add(self, answer: dict[str, Any]) -> None:
        self._counts[answer["type"]] += 1
        state = answer.get("level") or answer.get("status") or answer.get("message")
        if state and state != self._printed_state:
            self._printed_state = state
            err.print(f"frame {answer['frame']}: {state}")

    def summary(self) -> str:
        read = self._counts["reading"]
        skipped = self._counts["skipped"]
        bad = self._counts["error"]
        return f"{read} frames read, {skipped} skipped, {bad} bad"
