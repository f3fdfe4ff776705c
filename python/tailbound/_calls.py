"""Makes a function of each command."""

from __future__ import annotations

import difflib
import os
import re
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from keyword import iskeyword

from . import _core
from ._errors import InputError, TailboundWarning, refusal
from ._files import check_writable, write_atomically
from ._inputs import Several, add_argument, path_text
from ._rows import Rows
from ._tables import Command, Parameter
from ._types import Progress

POLL_S = 0.1


def function_of(command: Command) -> Callable[..., Rows]:
    def function(*positional: object, progress: Progress | None = None, **keywords: object) -> Rows:
        if progress is not None and not callable(progress):
            raise refusal("progress", "it takes a function of a task's name and a share")
        given = _bind(command, positional, keywords)
        call = _core.Call()
        keyword_of_label = {
            label: parameter.keyword for parameter, value in given for label in add_argument(call, parameter, value)
        }
        _check_destinations(given)
        try:
            report = _run(call, command.name, progress)
        except InputError as error:
            raise _with_keyword(error, keyword_of_label) from None
        for path, contents in report["files"]:
            write_atomically(os.fsdecode(path), contents)
        rows = Rows(command, report)
        for warning in rows.warnings:
            warnings.warn(TailboundWarning(warning.message, warning.code), stacklevel=2)
        return rows

    function.__name__ = function.__qualname__ = command.name
    function.__module__ = "tailbound"
    function.__doc__ = command.docstring()
    function.__dict__["__signature__"] = command.signature()
    return function


def _bind(
    command: Command, positional: tuple[object, ...], keywords: dict[str, object]
) -> list[tuple[Parameter, object]]:
    """The values that are not None, in the caller's order, since that decides the x axis of a plot."""
    by_keyword = {parameter.keyword: parameter for parameter in command.parameters}
    given: dict[str, object] = {}
    for parameter in command.parameters:
        if parameter.positional and positional:
            count = len(positional) if parameter.kind == "repeated" else 1
            given[parameter.keyword] = positional[0] if count == 1 else Several(positional)
            positional = positional[count:]
    if positional:
        raise TypeError(f"{command.name}() got too many positional arguments; give them as keywords")
    aliases = {parameter.alias: parameter.keyword for parameter in command.parameters if parameter.alias}
    for written, value in keywords.items():
        keyword = aliases.get(written, written)
        if keyword not in by_keyword:
            hints = [f"; did you mean {close!r}?" for close in difflib.get_close_matches(keyword, by_keyword, n=1)]
            raise TypeError(f"{command.name}() got an unexpected keyword argument {keyword!r}{''.join(hints)}")
        if keyword in given:
            raise TypeError(f"{command.name}() got multiple values for argument {keyword!r}")
        given[keyword] = value
    return [(by_keyword[keyword], value) for keyword, value in given.items() if value is not None]


def _check_destinations(given: list[tuple[Parameter, object]]) -> None:
    writers: dict[str, str] = {}
    for parameter, value in given:
        if parameter.writes_file:
            path = path_text(parameter.keyword, value)
            check_writable(parameter.keyword, path)
            other = writers.setdefault(os.path.realpath(path), parameter.keyword)
            if other != parameter.keyword:
                raise refusal(parameter.keyword, f"{other} would write to {path!r} too")


def _with_keyword(error: InputError, keyword_of_label: dict[str, str]) -> InputError:
    """The library reports a fault in a file, a network or a log under its name, and not under the parameter's."""
    message = str(error)
    if error.parameter:
        keyword = error.parameter + ("_" if iskeyword(error.parameter) else "")
        named = re.search(rf"(?<![\w./]){error.parameter}(?![\w./])", message)
        return InputError(message, keyword) if named else refusal(keyword, message)
    for label, keyword in keyword_of_label.items():
        if message.startswith((f"{label}:", f"{label},", f"{label} ")):
            return InputError(message, keyword) if label.startswith(keyword) else refusal(keyword, message)
    return InputError(message)


def _run(call: _core.Call, command: str, progress: Progress | None) -> _core.Report:
    """Runs it on a thread of its own, which leaves this one free to hear signals.

    OpenMP's threads belong to that thread and end with it. If they stayed, a child of `fork` would wait for them for
    ever.
    """
    outcome: Future[_core.Report] = Future()

    def work() -> None:
        try:
            outcome.set_result(call.run(command))
        except BaseException as error:
            outcome.set_exception(error)

    worker = threading.Thread(target=work, name=f"tailbound.{command}")
    try:
        worker.start()
        while not wait([outcome], POLL_S).done:
            task, share = call.progress()
            if progress is not None and task:
                progress(task, share)
    finally:
        # After Ctrl-C this waits for any checkpoint to be saved, and a second Ctrl-C ends the wait.
        call.cancel()
        if worker.is_alive():
            worker.join()
    return outcome.result()
