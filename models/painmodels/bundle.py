"""A bundle: a folder of ONNX files, and a manifest that says what they are and vouches for them."""

import hashlib
from codecs import BOM_UTF8
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

DEFAULT_BUNDLE = Path(__file__).parent / "weights"
MANIFEST = "manifest.json"
FRAME_SIZE = 150
"""The side to which a whole frame is squeezed, for a SAFEPA that takes one."""

Variant = Literal["safepa", "feapas", "single"]
Input = Literal["head_crop", "whole_frame"]
Processor = Literal["cpu", "cuda"]


class Network(StrEnum):
    """The networks of a bundle."""

    DETECTOR = "detector"
    FACE = "face"
    SAFEPA = "safepa"
    SEGMENT = "painnet_segment"
    RELATION = "painnet_relation"

    @property
    def file(self) -> str:
        return f"{self}.onnx"


class Builtin(StrEnum):
    """The networks that belong to no bundle, as they have no part in a score."""

    LOOK = "look"

    @property
    def path(self) -> Path:
        return Path(__file__).with_name(f"{self}.onnx")


AnyNetwork = Network | Builtin
EVERY_NETWORK: tuple[AnyNetwork, ...] = (
    Network.DETECTOR,
    Network.FACE,
    Builtin.LOOK,
    Network.SAFEPA,
    Network.SEGMENT,
    Network.RELATION,
)
"""In the order that a frame meets them."""


class BundleError(Exception):
    pass


class DeviceError(Exception):
    """The bundle is sound, but cannot run where it was asked to."""


class Window(BaseModel):
    """How action units reach PainNet."""

    rate: float = Field(30, gt=0, le=120, description="Steps a second")
    steps: int = Field(16, gt=0, le=256, description="Steps a segment")
    segments: int = Field(16, gt=0, le=1024, description="Segments in the rolling window")
    least_segments: int = Field(3, gt=0, description="With fewer there is no estimate")
    resting_units: list[float] = Field(
        min_length=20, max_length=20, description="The population's face at rest, each unit 0 to 1"
    )
    readout: Literal["expected"] = "expected"


class Result(BaseModel):
    measure: str
    data: str
    value: float
    interval: tuple[float, float] | None = Field(None, description="95% confidence")
    count: int


class Memory(BaseModel):
    """Salted hashes of the files that a site trained on. They name nobody."""

    salt: str = Field(pattern="^[0-9a-f]{32}$")
    digests: list[str]


class Manifest(BaseModel):
    format: Literal[1] = 1
    name: str
    sha256: dict[Network, str] = Field(min_length=len(Network))
    tuned: dict[Processor, dict[Network, str]] = Field(
        {}, description="The SHA-256 of each `NETWORK.PROCESSOR.onnx`, a faster copy for it"
    )
    input: Input = Field("head_crop", description="What SAFEPA is shown")
    crop_size: int = Field(gt=0, le=1024)
    backbone: str
    variant: Variant = "safepa"
    window: Window
    labels: str
    trained_on: list[str]
    licences: list[str]
    limits: list[str]
    results: list[Result] = []
    memory: Memory | None = None

    @property
    def id(self) -> str:
        """Changes whenever any weight does."""
        weights = "".join(self.sha256[network] for network in Network)
        return f"{self.name}-{hashlib.sha256(weights.encode()).hexdigest()[:8]}"

    @property
    def safepa_size(self) -> int:
        return self.crop_size if self.input == "head_crop" else FRAME_SIZE

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path = DEFAULT_BUNDLE) -> "Bundle":
        path = folder / MANIFEST
        try:
            return cls(folder, Manifest.model_validate_json(_read(path).removeprefix(BOM_UTF8)))
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "file"
            raise BundleError(f"{path} is not a bundle manifest: {where}: {first['msg']}") from None

    def graph(self, network: Network, processor: Processor | None = None) -> bytes:
        """The copy that is tuned for `processor`, where there is one."""
        path, digest = self.folder / network.file, self.manifest.sha256[network]
        if processor and network in (tuned := self.manifest.tuned.get(processor, {})):
            path, digest = path.with_suffix(f".{processor}.onnx"), tuned[network]
        content = _read(path)
        if hashlib.sha256(content).hexdigest() != digest:
            raise BundleError(f"{path} is corrupt: its SHA-256 is not the one in {MANIFEST}")
        return content


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BundleError(f"The bundle file {path} cannot be read: {error.strerror}") from None
