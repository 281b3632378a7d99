"""Why the store refuses a request. Each text is shown to staff."""


class NotFoundError(Exception):
    """It does not exist, or is in a ward that the caller may not see."""


class NoSuchBedError(NotFoundError):
    """A bed in another ward is answered like one that does not exist."""

    def __init__(self, name: str) -> None:
        super().__init__(f"there is no bed {name!r}; an admin creates it with PUT")


class ForbiddenError(Exception):
    """The caller's wards do not allow it."""


class ExistsError(Exception):
    """It was to be made anew, and is there already."""
