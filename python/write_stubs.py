"""Writes the package's __init__.pyi from the commands' tables, into the folder that holds the compiled module."""

import sys
import textwrap
from pathlib import Path
from types import ModuleType

HEADER = """\
# Generated from the commands' tables when the package was built.

from ._errors import Error as Error
from ._errors import InputError as InputError
from ._errors import RunError as RunError
from ._errors import TailboundWarning as TailboundWarning
from ._inputs import Trace as Trace
from ._picture import Picture as Picture
from ._rows import Rows as Rows
from ._types import *

__version__: str
"""


def main() -> None:
    build_folder = Path(sys.argv[1])
    # This stands in for the package's __init__.py, which needs NumPy, as the build does not.
    package = sys.modules["tailbound"] = ModuleType("tailbound")
    package.__path__ = [str(build_folder), str(Path(__file__).parent / "tailbound")]
    from tailbound._tables import COMMANDS

    text = HEADER
    names = ["Error", "InputError", "Picture", "Rows", "RunError", "TailboundWarning", "Trace"]
    text += f"__all__ = {names + [command.name for command in COMMANDS]}\n"
    for command in COMMANDS:
        docstring = textwrap.indent(command.docstring().replace("\\", "\\\\").replace('"""', r"\"\"\""), "    ")
        text += f'\ndef {command.name}{command.signature()}:\n    """{docstring.lstrip()}\n    """\n'
    (build_folder / "__init__.pyi").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
