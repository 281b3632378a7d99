"""What `--set NAME=VALUE` can change. docs/training.md says which defaults are the papers'."""

import difflib
from collections.abc import Collection, Sequence
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, DirectoryPath, Field, ValidationError

from painlab.nets.backbones import PAPER
from painlab.nets.painnet import STATISTICS, Comparison, Statistic
from painlab.training.loop import Optimiser
from painmodels.bundle import Input, Variant

Protocol = Literal["subjects", "10-fold", "unseen", "70-30"]


def _listed(value: object) -> object:
    if not isinstance(value, str):
        return value
    return () if value == "gru" else tuple(name.strip() for name in value.split(","))


class Choices(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int = Field(0, ge=0, le=2**31)
    folds: int = Field(5, ge=2, description="Of subjects")

    protocol: Protocol = "subjects"
    unseen: str | None = Field(None, description="The subject of the `unseen` protocol")
    poses: Literal["all", "frontal", "turned"] = "all"
    network: Variant = "safepa"
    backbone: str = PAPER
    pretrained: bool = True
    input: Input | None = None
    optimiser: Optimiser | None = None
    rate: float | None = Field(None, gt=0)
    epochs: int | None = Field(None, ge=1)
    frames: int = Field(6000, ge=4, description="Balanced frames to train on")
    autoencoder_epochs: int = Field(100, ge=1)
    kdef: DirectoryPath | None = Field(None, description="Teaches the autoencoder")

    label: Literal["vas", "opr", "sen", "aff"] = "vas"
    units: Literal["face", "facs"] | DirectoryPath = "face"
    unit_count: Annotated[Literal[10, 20], BeforeValidator(int)] = 20
    statistics: Annotated[tuple[Statistic, ...], BeforeValidator(_listed)] = STATISTICS
    comparison: Comparison = "euccos"
    training: Literal["episode", "batch"] = "episode"
    loss: Literal["wbce", "bce"] = "wbce"
    episodes: int = Field(1500, ge=5)
    seeds: int = Field(3, ge=1, description="Runs of each ablation")

    @classmethod
    def parse(cls, settings: Sequence[str], offered: Collection[str] | None = None) -> Self:
        """Reads each NAME=VALUE. Only the names that are `offered` are taken, if that is given."""
        names = list(offered or cls.model_fields)
        given = {}
        for setting in settings:
            name, equals, value = setting.partition("=")
            name = name.strip().replace("-", "_")
            if name in cls.model_fields and name not in names:
                raise ValueError(
                    f"--set {name} is for `painwatch evaluate`. `train --help` lists its own"
                )
            if name not in names or not equals:
                nearest = difflib.get_close_matches(name, names, 1, cutoff=0)[0]
                raise ValueError(
                    f"--set {setting} is not NAME=VALUE. The nearest name is {nearest}."
                )
            given[name] = value.strip()
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            wrong = (f"--set {each['loc'][0]}: {each['msg']}" for each in error.errors())
            raise ValueError("; ".join(wrong)) from None

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)
