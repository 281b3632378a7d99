"""A data set, the choices made for it, and the folder in which work on it is kept."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from painlab.datasets.records import Dataset
from painlab.experiments.choices import Choices
from painlab.experiments.frames import Frames
from painmodels.bundle import Bundle


@dataclass
class Study:
    data: Dataset
    choices: Choices
    folder: Path
    start: Bundle | None
    """Whose SAFEPA and PainNet training goes on from."""
    served: Bundle
    """Whose face net finds the faces and their action units."""
    _open: ExitStack

    @classmethod
    @contextmanager
    def of(
        cls, data: Dataset, choices: Choices, folder: Path, start: Bundle | None, served: Bundle
    ) -> Iterator["Study"]:
        with ExitStack() as stack:
            yield cls(data, choices, folder, start, start or served, stack)

    def read(self, data: Dataset) -> Frames:
        return self._open.enter_context(closing(Frames(data, self.folder / "work", self.served)))

    @cached_property
    def frames(self) -> Frames:
        return self.read(self.data)

    def work(self, *depends_on: object) -> Path:
        """Returns a folder for checkpoints, which no other data, choices or release resumes."""
        described = repr((version("painwatch"), self.start and self.start.manifest.id, *depends_on))
        return self.folder / "work" / hashlib.sha256(described.encode()).hexdigest()[:12]
