"""What happens in the rooms: visits, washes, turning over, and faces that are nobody's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from painlab.data.shards import Tile
from painlab.evaluation.rooms import Figure, Key, Wears, reflected

_BED = (280, 180, 100)
_WALL = (540, 80)
_CHAIR = (520, 230, 90)
_DOOR = (700, 200, 100)


@dataclass(frozen=True)
class Cast:
    """Two people, each as tiles from several sides, and how the patient lies."""

    patient: Sequence[Tile]
    other: Sequence[Tile]
    roll: float

    def in_bed(self, *keys: Key) -> Figure:
        """Returns the patient."""
        return Figure(self.patient, keys, self.roll)


@dataclass(frozen=True)
class Plot:
    """The patient, and whoever or whatever else is in the room."""

    seconds: float
    patient: Figure
    in_front: tuple[Figure, ...] = ()
    behind: tuple[Figure, ...] = ()
    infrared_from: float = float("inf")


def _lying(at: float, yaw: float = 0, wears: Wears = Wears.NOTHING, aside: float = 0) -> Key:
    x, y, side = _BED
    return Key(at, x + aside, y, side, yaw, wears)


def _gone(at: float) -> Key:
    return _lying(at)._replace(shows=False)


def _visitor(cast: Cast) -> Figure:
    """Comes in, leans over the bed, passes in front of the patient, sits for a while, and goes."""
    keys = [
        Key(10, *_DOOR),
        Key(13, 470, 180, 110, 30),
        Key(15, 440, 180, 170, 30),
        Key(18, 440, 180, 170),
        Key(22, 90, 170, 120, 45),
        Key(27, *_CHAIR),
        Key(40, *_CHAIR),
        Key(42, *_DOOR, -60),
    ]
    return Figure(cast.other, keys)


def visit(cast: Cast) -> Plot:
    """The patient's face is under the blanket for a part of it."""
    patient = cast.in_bed(_lying(0), _gone(30), _lying(36), _lying(50))
    return Plot(50, patient, (_visitor(cast),))


def sedated(cast: Cast) -> Plot:
    """A visit to a patient who only breathes."""
    front = min(cast.patient, key=lambda tile: abs(tile.yaw))
    return Plot(50, Figure([front], [_lying(0), _lying(50)], cast.roll), (_visitor(cast),))


def wash(cast: Cast) -> Plot:
    """A masked nurse wipes the face three times, and moves the patient in between."""
    patient = cast.in_bed(
        _lying(0),
        _lying(10, wears=Wears.FLANNEL),
        _lying(13, 40),
        _lying(17, 40, Wears.FLANNEL),
        _lying(20, -40, aside=-60),
        _lying(24, -40, Wears.FLANNEL, aside=-60),
        _lying(28, aside=30),
        _lying(40, aside=30),
    )
    places = [(6, _DOOR), (9, (410, 150, 120)), (17, (370, 130, 130)), (26, (330, 120, 130))]
    places += [(29, (450, 150, 120)), (33, _DOOR)]
    nurse = Figure(cast.other, [Key(at, *place, 25, Wears.MASK) for at, place in places])
    return Plot(40, patient, (nurse,))


def turning_over(cast: Cast) -> Plot:
    """Turns away in full view, and comes back on the other side, further along the pillow."""
    turned = _lying(12, 85, aside=-40)
    patient = cast.in_bed(
        _lying(0),
        _lying(8),
        turned,
        turned._replace(at=18, shows=False),
        _lying(23, -85, aside=90),
        _lying(33, -85, aside=90),
        _lying(37, aside=40),
        _lying(40, aside=40),
    )
    return Plot(40, patient)


def turning_unseen(cast: Cast) -> Plot:
    """Turns under the blanket, and comes out in a profile that was never seen before."""
    profile = _lying(13, 85, aside=-50)
    patient = cast.in_bed(
        _lying(0), _gone(8), profile, profile._replace(at=25), _lying(28), _gone(30)
    )
    return Plot(30, patient)


def new_looks(cast: Cast) -> Plot:
    """A shave, a mask and infrared, each while the face is out of sight."""
    patient = cast.in_bed(
        _lying(0, wears=Wears.BEARD),
        _gone(6),
        _lying(9),
        _gone(15),
        _lying(18, wears=Wears.MASK),
        _gone(24),
        _lying(27, wears=Wears.MASK),
        _gone(33),
    )
    return Plot(33, patient, infrared_from=25)


def next_patient(cast: Cast) -> Plot:
    """Somebody else lies down in the same place."""
    successor = Figure(cast.other, [_lying(15), _lying(35)], cast.roll)
    return Plot(35, cast.in_bed(_lying(0), _gone(10)), behind=(successor,))


def _after_picture(cast: Cast, picture: Figure) -> Plot:
    """The picture is there first, and is alone again while the patient is under the blanket."""
    patient = cast.in_bed(_lying(6), _gone(18), _lying(24), _gone(30))
    return Plot(30, patient, behind=(picture,))


def _on_wall(side: float) -> list[Key]:
    return [Key(0, *_WALL, side), Key(30, *_WALL, side)]


def photo(cast: Cast) -> Plot:
    """A framed photo of the patient themselves."""
    return _after_picture(cast, Figure(cast.patient, _on_wall(56), moves=False, has_border=True))


def poster(cast: Cast) -> Plot:
    """A face as large as the patient's."""
    return _after_picture(cast, Figure(cast.other, _on_wall(100), moves=False, has_border=True))


def screen(cast: Cast) -> Plot:
    """A face that moves."""
    keys = [Key(at, *_WALL, 58, yaw=at % 10 * 4) for at in range(0, 35, 5)]
    return _after_picture(cast, Figure(cast.other, keys, has_border=True))


def mirror(cast: Cast) -> Plot:
    """A mirror with no border shows the patient before the camera does."""
    throughout = cast.in_bed(_lying(0), _lying(30))
    patient = replace(throughout, keys=[_lying(6), _lying(30)])
    return Plot(30, patient, behind=(reflected(throughout, *_WALL, 0.7),))


PLOTS: dict[str, Callable[[Cast], Plot]] = {
    "a visit": visit,
    "a visit to a sedated patient": sedated,
    "a wash": wash,
    "turning over": turning_over,
    "turning unseen": turning_unseen,
    "a shave, a mask and infrared": new_looks,
    "the next patient": next_patient,
    "a photo first": photo,
    "a poster first": poster,
    "a screen first": screen,
    "a mirror first": mirror,
}
