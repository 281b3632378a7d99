"""`painwatch camera`."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from painwatch.cli.console import err, fail, out, reporting, start_logging


def camera(
    source: Annotated[
        str | None, typer.Argument(help="A video file, a webcam's number or an RTSP URL.")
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
) -> None:
    """Stream video to a server. A file plays in real time; a lost connection is made again."""
    from painmodels.images import BadImageError
    from painwatch.camera.client import Camera, RefusedError, stream_url
    from painwatch.camera.feed import Feed
    from painwatch.camera.fleet import ConfigError, Fleet
    from painwatch.camera.video import VideoError, is_live
    from painwatch.settings import Settings

    if (source or bed) if config else not (source and bed):
        fail("Give either SOURCE and --bed, or --config")
    start_logging()
    answers: Counter[str] = Counter()
    said = ""

    def heard(answer: dict[str, Any]) -> None:
        nonlocal said
        answers[answer["type"]] += 1
        state = answer.get("level") or answer.get("status") or answer.get("message")
        if state and state != said:
            err.print(f"frame {answer['frame']}: {(said := state)}")

    with reporting(ConfigError, RefusedError, BadImageError), suppress(KeyboardInterrupt):
        settings = Settings.from_environment()
        if not token and (secret := settings.token or settings.admin_token):
            token = secret.get_secret_value()
        if config:
            return Fleet.read(config).run(url, token)
        assert source and bed
        if not token:
            fail("Set PAINWATCH_TOKEN to a camera's token; `painwatch token create` makes one.")
        try:
            Camera(Feed(source, bed, loop, fps), stream_url(url, bed), token.strip(), heard).run()
        except VideoError as error:
            fail(f"{'The camera' if is_live(source) else source} cannot be read: {error}")
    out.print(
        f"{answers['reading']} frames read, {answers['skipped']} skipped, {answers['error']} bad"
    )
