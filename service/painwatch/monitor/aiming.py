"""Finds the heads in one picture, and says in plain words how to aim the camera better."""

from collections.abc import Iterator
from enum import StrEnum

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from painmodels.batching import run_alone
from painmodels.crop import Box
from painmodels.faces import Face, find_faces
from painmodels.images import shrunk
from painmodels.people import Mark, Role
from painmodels.picture import Decoder, Picture
from painmodels.pose import yaw_of
from painmodels.region import Region
from painmodels.scene import Scene
from painmodels.sessions import Sessions

_LONGEST_SIDE = 1280
_LEAST_HEAD_PIXELS = 80
_MOST_YAW_DEGREES = 45
_LEAST_HEADS_FROM_EDGE = 0.55
# Of the brightest tenth around the head, since the mean would call dark skin too dark.
_LEAST_BRIGHTNESS = 60
_SAME_HEAD = 0.6


class Problem(StrEnum):
    """What can be wrong with a camera's view."""

    NO_FACE = "no_face"
    TOO_DARK = "too_dark"
    TOO_SMALL = "too_small"
    FROM_THE_SIDE = "from_the_side"
    AT_THE_EDGE = "at_the_edge"
    COVERED = "covered"
    OUTSIDE_REGION = "outside_region"
    UNCLEAR = "unclear"
    IN_QUESTION = "in_question"
    MAY_BE_PICTURE = "may_be_picture"


_ADVICE = {
    Problem.NO_FACE: "No face is found. Point the camera at the pillow, or bring it closer.",
    Problem.TOO_DARK: "It is too dark. Add light, or turn on the camera's infrared.",
    Problem.TOO_SMALL: "The head is too small. Bring the camera closer, or zoom in.",
    Problem.FROM_THE_SIDE: "The camera is too far to the side. Move it in front of the face.",
    Problem.AT_THE_EDGE: "The head is at the picture's edge. Turn the camera towards it.",
    Problem.COVERED: "The face is covered. The eyes and brows must show.",
    Problem.OUTSIDE_REGION: "No face is inside the bed's region. Move the region or the camera.",
    Problem.UNCLEAR: "It is unclear who the patient is. Set a region that holds only the bed.",
    Problem.IN_QUESTION: "This face is not known as the patient's. Say whether it is the same one.",
    Problem.MAY_BE_PICTURE: "The scored face has not moved, and may be a picture. Check that.",
}


class Advice(BaseModel):
    """One thing to mend."""

    problem: Problem
    text: str


class Head(BaseModel):
    """A head in the picture. Its edges are fractions from the top left, as a region's are."""

    role: Role
    left: float
    top: float
    right: float
    bottom: float
    pixels: int = Field(description="Its size as the camera sent it")
    yaw: int = Field(description="Degrees from a frontal view")


class Snapshot(BaseModel):
    """A camera's present view."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    picture: bytes = Field(description="A JPEG with nothing drawn on it, in URL-safe base64")
    heads: list[Head]
    region: Region | None
    advice: list[Advice] = Field(description="Empty if the camera is well aimed")


def examine(
    sessions: Sessions, frame: bytes, marks: list[Mark] | None, region: Region | None
) -> Snapshot:
    """Describes a frame. `marks` say who is who, and are None while the bed has no patient."""
    picture = Decoder().read(frame)
    faces = run_alone(sessions.run, find_faces(picture, sessions.manifest.crop_size))
    width = picture.shape[1]
    found = [(face, _mark(face.box.zoomed(1 / width), marks or [])) for face in faces]
    inside = [each for each in found if (region or Region()).holds(each[0].box, picture)]
    if inside:
        problems = list(_problems(picture, inside, is_watched=marks is not None))
    elif found:
        problems = [Problem.OUTSIDE_REGION]
    else:
        problems = [Problem.TOO_DARK if Scene.of(picture).dim else Problem.NO_FACE]
    shown = shrunk(picture.whole(), _LONGEST_SIDE)
    _, jpeg = cv2.imencode(".jpg", shown, [cv2.IMWRITE_JPEG_QUALITY, 85])
    return Snapshot(
        picture=jpeg.tobytes(),
        heads=[_head(face, mark.role, picture) for face, mark in found],
        region=region,
        advice=[Advice(problem=problem, text=_ADVICE[problem]) for problem in problems],
    )


def _mark(place: Box, marks: list[Mark]) -> Mark:
    """Returns what the tracker takes the head at this place for."""
    near = [mark for mark in marks if mark.place.distance(place) < _SAME_HEAD]
    unknown = Mark(place, Role.OTHER)
    return min(near, key=lambda mark: mark.place.distance(place), default=unknown)


def _problems(
    picture: Picture, found: list[tuple[Face, Mark]], is_watched: bool
) -> Iterator[Problem]:
    """Judges the view of the patient, or else of the largest face."""
    chosen = [each for each in found if each[1].role in (Role.PATIENT, Role.IN_QUESTION)]
    face, mark = max(chosen or found, key=lambda each: each[0].box.side)
    if mark.role is Role.IN_QUESTION:
        yield Problem.IN_QUESTION
    elif mark.role is Role.PATIENT and mark.has_border and not mark.has_moved:
        yield Problem.MAY_BE_PICTURE
    elif not chosen and not face.hidden and (is_watched or len(found) > 1):
        yield Problem.UNCLEAR
    if _brightness(picture, face.box) < _LEAST_BRIGHTNESS:
        yield Problem.TOO_DARK
    if face.box.side < _LEAST_HEAD_PIXELS:
        yield Problem.TOO_SMALL
    if face.hidden:
        yield Problem.COVERED
    elif abs(yaw_of(face.landmarks)) > _MOST_YAW_DEGREES:
        yield Problem.FROM_THE_SIDE
    if _distance_from_edge(picture, face.box) < _LEAST_HEADS_FROM_EDGE * face.box.side:
        yield Problem.AT_THE_EDGE


def _brightness(picture: Picture, head: Box) -> float:
    grey = cv2.cvtColor(picture.crop(head.scaled(1.5), 32), cv2.COLOR_BGR2GRAY)
    return float(np.quantile(grey, 0.9))


def _distance_from_edge(picture: Picture, head: Box) -> float:
    height, width = picture.shape
    return float(min(head.x, head.y, width - head.x, height - head.y))


def _head(face: Face, role: Role, picture: Picture) -> Head:
    height, width = picture.shape
    box = face.box
    return Head(
        role=role,
        left=round(max((box.x - box.side / 2) / width, 0), 3),
        top=round(max((box.y - box.side / 2) / height, 0), 3),
        right=round(min((box.x + box.side / 2) / width, 1), 3),
        bottom=round(min((box.y + box.side / 2) / height, 1), 3),
        pixels=round(box.side),
        yaw=round(yaw_of(face.landmarks)),
    )
