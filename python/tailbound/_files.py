"""Writes files as the command line does: in one step, so that a failure leaves the old file as it was."""

import contextlib
import os
import secrets
import stat

from ._errors import RunError, refusal


def _is_stream(path: str) -> bool:
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def check_writable(keyword: str, path: str) -> None:
    """Refuses a hopeless path before the work is done."""
    folder = os.path.dirname(os.path.realpath(path))
    if not path or path.endswith("/") or os.path.isdir(path):
        raise refusal(keyword, f"cannot write {path!r}: it names no file")
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise refusal(keyword, f"cannot write {path!r}: it is read-only")
    if not _is_stream(path) and not (os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)):
        raise refusal(keyword, f"cannot write into the folder {folder!r}")


def write_atomically(path: str, contents: bytes) -> None:
    try:
        if _is_stream(path):
            with open(path, "wb") as stream:
                stream.write(contents)
        else:
            _replace(os.path.realpath(path), contents)
    except OSError as error:
        raise RunError(f"cannot write {path!r}: {error.strerror}") from error


def _replace(target: str, contents: bytes) -> None:
    draft = os.path.join(os.path.dirname(target), f".tailbound-{secrets.token_hex(8)}.tmp")
    try:
        with open(draft, "xb") as file:
            with contextlib.suppress(OSError):
                os.fchmod(file.fileno(), stat.S_IMODE(os.stat(target).st_mode))
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)
