"""Plots, which gnuplot draws."""

from __future__ import annotations

import os
import warnings

from . import _core
from ._errors import RunError, TailboundWarning, refusal
from ._files import check_writable, write_atomically

FORMATS = ("svg", "png", "pdf")


class Picture:
    """What `Rows.plot` returns. A notebook shows it, `save` writes it, and `svg` is its text."""

    __module__ = "tailbound"

    def __init__(self, table: _core.Columns, plot: _core.Plot) -> None:
        self._table = table
        self._plot = plot
        picture, remarks = self._draw("svg")
        self.svg = picture.decode(errors="replace")
        for remark in remarks:
            warnings.warn(TailboundWarning(remark, "plot"), stacklevel=3)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it as SVG, PNG or PDF, by the extension."""
        path = os.fspath(path)
        extension = os.path.splitext(path)[1][1:].lower()
        if extension not in FORMATS:
            raise refusal("path", f"{path!r} must end in .svg, .png or .pdf")
        check_writable("path", path)
        write_atomically(path, self.svg.encode() if extension == "svg" else self._draw(extension)[0])

    def _draw(self, extension: str) -> tuple[bytes, list[str]]:
        picture, remarks = _core.draw(self._table, self._plot, extension)
        if not picture:
            raise RunError("; ".join(remarks))
        return picture, remarks

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<tailbound.Picture {self._plot['title']!r}>"
