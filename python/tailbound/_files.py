"""Writes files with the command line's own code: in one step, so that a failure leaves the old file as it was."""

import os

from . import _core
from ._errors import InputError, refusal


def check_writable(keyword: str, path: str) -> None:
    """Refuses a hopeless path before the work is done."""
    if not path or "\0" in path:
        raise refusal(keyword, f"cannot write {path!r}: it names no file")
    try:
        _core.check_destination(os.fsencode(path))
    except InputError as error:
        raise refusal(keyword, str(error)) from None


def write_atomically(path: str, contents: bytes) -> None:
    _core.save(os.fsencode(path), contents)
