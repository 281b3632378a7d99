"""A bed's present picture, for aiming its camera."""

import asyncio
import io
import textwrap
from typing import Literal

import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
from fastapi import APIRouter, Response

from painmodels.people import Role
from painmodels.region import Region
from painwatch.api import parts
from painwatch.api.access import Nurse
from painwatch.core.fields import Name
from painwatch.monitor.aiming import Head, Snapshot
from painwatch.store import audit

router = APIRouter(prefix="/v1/beds/{bed}", tags=["beds"])

_NEVER_KEPT = {"Cache-Control": "no-store"}
_LABELS = {
    Role.PATIENT: ("Patient", "#4ade80"),
    Role.IN_QUESTION: ("Same patient?", "#67e8f9"),
    Role.PICTURE: ("Picture", "white"),
    Role.OTHER: ("Not scored", "white"),
}
_LEAST_TEXT_PIXELS = 12
_LETTERS_A_LINE = 80


@router.get("/snapshot", responses={200: {"model": Snapshot, "content": {"image/jpeg": {}}}})
async def get_snapshot(
    bed: Name,
    caller: Nurse,
    coordinator: parts.Coordinator,
    snapshots: parts.Snapshots,
    store: parts.Store,
    format: Literal["jpeg", "json"] = "jpeg",
) -> Response:
    """The present picture, with its heads and advice drawn on it. Audited, and never stored."""
    live = await coordinator.bed(caller, bed)
    snapshot = await snapshots.take(live)
    await store.write(audit.add, caller.name, "view_snapshot", bed, live.bed.ward)
    if format == "json":
        return Response(snapshot.model_dump_json(), 200, _NEVER_KEPT, "application/json")
    return Response(await asyncio.to_thread(_marked, snapshot), 200, _NEVER_KEPT, "image/jpeg")


def _marked(snapshot: Snapshot) -> bytes:
    """Returns the picture with the region, the heads and the advice drawn on it."""
    picture = PIL.Image.open(io.BytesIO(snapshot.picture))
    text_pixels = max(picture.width // 44, _LEAST_TEXT_PIXELS)
    draw = PIL.ImageDraw.Draw(picture)
    draw.font = PIL.ImageFont.load_default(text_pixels)

    def write(at: tuple[float, float], text: str, colour: str, anchor: str) -> None:
        draw.text(at, text, colour, anchor=anchor, stroke_width=2, stroke_fill="black")

    def outline(part: Head | Region, label: str, colour: str) -> None:
        corner = (part.left * picture.width, part.top * picture.height)
        opposite = (part.right * picture.width, part.bottom * picture.height)
        draw.rectangle((corner, opposite), outline=colour, width=text_pixels // 6)
        write((corner[0], max(corner[1] - 2, 1.3 * text_pixels)), label, colour, "ld")

    if snapshot.region:
        outline(snapshot.region, "Region", "#93c5fd")
    for head in snapshot.heads:
        outline(head, *_LABELS[head.role])
    letters = min(2 * picture.width // text_pixels - 2, _LETTERS_A_LINE)
    texts = [advice.text for advice in snapshot.advice] or ["The camera is well aimed."]
    lines = "\n".join(textwrap.fill(text, max(letters, 1)) for text in texts)
    write((text_pixels / 2, picture.height - text_pixels / 2), lines, "white", "ld")
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()
