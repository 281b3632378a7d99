"""Lets a bundle remember the files that it was trained on, without saying whose they are."""

import hashlib
import secrets
from collections.abc import Sequence
from contextlib import suppress

from painlab.datasets.records import Recording
from painlab.datasets.watching import by_file
from painmodels.bundle import Memory

_DIGEST_BYTES = 8


def with_recordings(memory: Memory | None, recordings: Sequence[Recording]) -> Memory:
    """Returns a memory that has these recordings too. It is sorted, so its order says nothing."""
    memory = memory or Memory(salt=secrets.token_hex(16), digests=[])
    digests = {_digest(memory.salt, parts[0]) for parts in by_file(recordings)}
    return Memory(salt=memory.salt, digests=sorted(filter(None, digests | set(memory.digests))))


def subjects_in(memory: Memory | None, recordings: Sequence[Recording]) -> set[str]:
    """Returns the subjects of whom the memory has any recording, however it is named now."""
    if memory is None:
        return set()
    known = set(memory.digests)
    firsts = (parts[0] for parts in by_file(recordings))
    return {each.subject for each in firsts if _digest(memory.salt, each) in known}


def _digest(salt: str, recording: Recording) -> str | None:
    """Hashes the content of its first file. One that cannot be read is not trained on."""
    keyed = hashlib.blake2b(key=salt.encode(), digest_size=_DIGEST_BYTES)
    with suppress(OSError), recording.files[0].open("rb") as file:
        return hashlib.file_digest(file, lambda: keyed).hexdigest()
    return None
