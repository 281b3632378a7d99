"""The same application as a Ray Serve deployment. `docker/serve.yaml` places and scales it."""

import os
from typing import Any

os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

from fastapi import FastAPI
from ray import serve

from painwatch import logs
from painwatch.api.app import create_app
from painwatch.api.service import Service
from painwatch.settings import Settings, SettingsError


def _service() -> Service:
    logs.guard()
    settings = Settings.from_environment()
    if not settings.database_url or settings.database_url.get_secret_value().startswith("sqlite"):
        raise SettingsError("Replicas share PostgreSQL: set PAINWATCH_DATABASE_URL on every node")
    return Service(settings, shares_ports=True)


_app: FastAPI | None = None


def _application() -> FastAPI:
    global _app
    _app = create_app(_service)
    return _app


@serve.ingress(_application)
class Painwatch:
    """One replica."""

    def check_health(self) -> None:
        """Fails when scoring is stuck, so that Ray replaces the replica."""
        from painwatch import cluster  # Ray ships this class by value, with globals of its own.

        if cluster._app and not cluster._app.state.service.watchdog.alive:
            raise RuntimeError("scoring is stuck")


# A camera's socket counts as one request for as long as it is open, and Ray's default is five.
app: Any = serve.deployment(Painwatch, max_ongoing_requests=1000).bind()
