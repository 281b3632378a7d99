"""What users type to name a camera or a video, and to say what shape its picture has."""

import re
from fractions import Fraction
from pathlib import Path
from urllib.parse import quote

_HOST_AND_PORT = re.compile(r"(\[.*\]|[^:]*)(:\d*)?")
_ASPECT = re.compile(r"(\d+(?:\.\d+)?)(?:\s*[:/x]\s*(\d+(?:\.\d+)?))?")
_WIDEST_ASPECT = 4


def is_url(source: str) -> bool:
    """Whether a source is a stream on the network."""
    return "://" in source


def is_webcam(source: str) -> bool:
    """Whether a source is a webcam's number or its device."""
    return source.isdecimal() or (not is_url(source) and Path(source).is_char_device())


def is_live(source: str) -> bool:
    """Whether a source is a camera, and not a file."""
    return is_url(source) or is_webcam(source)


def with_escaped_login(url: str) -> str:
    """Escapes each `#`, `?` and `/` of a password, at which a URL's host would end too soon."""
    scheme, _, rest = url.partition("://")
    login, at, place = rest.rpartition("@")
    # A path may hold an @ too. A host comes before it then, and never a #.
    host = re.split("[/?]", login)[0].rpartition("@")[2]
    is_in_path = bool(re.search("[/?]", login) and _HOST_AND_PORT.fullmatch(host))
    if not at or (is_in_path and "#" not in login):
        return url
    return f"{scheme}://{quote(login, safe=':%')}@{place}"


def parse_aspect(text: str) -> Fraction:
    """Reads a picture's width over its height, such as `16:9` or `1.78`."""
    match = _ASPECT.fullmatch(text.strip())
    if match:
        width = Fraction(match[1])
        height = Fraction(match[2] or 1)
        if 0 < width <= _WIDEST_ASPECT * height and height <= _WIDEST_ASPECT * width:
            return width / height
    raise ValueError("give the picture's width and height, such as 16:9 or 4:3")
