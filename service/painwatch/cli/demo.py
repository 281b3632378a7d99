"""`painwatch demo`."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from painwatch.cli.console import out, reporting, start_logging
from painwatch.cli.serve import Host, address


def demo(
    host: Host = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="8000, or any free port if that is taken.")
    ] = None,
) -> None:
    """Run the service with a made-up ward of eight beds. Nothing is kept afterwards."""
    from pydantic import SecretStr

    from painwatch.api.server import Server, listen
    from painwatch.api.service import Service
    from painwatch.demo.ward import DemoWard
    from painwatch.settings import Settings
    from painwatch.store.credentials import new_token

    start_logging()
    with reporting(), TemporaryDirectory(prefix="painwatch-demo-") as folder:
        # Never the configured database: made-up alarms must not reach a real ward.
        settings = Settings.from_environment()
        admin = settings.admin_token or SecretStr(new_token())
        scratch = {"data_dir": Path(folder), "database_url": None, "admin_token": admin}
        scratch |= {"heartbeat_url": None, "proxy_secret": None, "adt_file": None}
        service = Service(settings.model_copy(update=scratch))
        service.made_up = True
        try:
            socket = listen(host, 8000 if port is None else port)
        except OSError:
            if port is not None:
                raise
            socket = listen(host, 0)
        local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        url = address(local, socket.getsockname()[1])
        ward = DemoWard(service.database, url, lambda line: out.print(line, soft_wrap=True))
        out.print(f"Open {url}/#token={ward.token}", style="bold", soft_wrap=True)
        out.print(f"The API is described at {url}/docs. Stop with Ctrl+C.", soft_wrap=True)
        with suppress(KeyboardInterrupt), ward.playing():
            Server(service).run([socket])
