"""What stragglers cost at a barrier, and how fast a network can exchange all-to-all.

Each command of the `tailbound` program is a function here, with a keyword for each flag. It returns `Rows`.

    import tailbound as tb

    rows = tb.barrier(ranks=[8, 100_000], noise="normal:cv=0.02")
    rows["loss"], rows.to_pandas(), rows.plot()
    tb.aas("torus:32x32x32", size="1MiB", bandwidth="400Gb/s")
"""

from . import _calls, _core, _tables
from ._errors import Error, InputError, RunError, TailboundWarning
from ._inputs import Trace
from ._picture import Picture
from ._rows import Rows

__version__ = _core.version()
__all__ = ["Error", "InputError", "Picture", "Rows", "RunError", "TailboundWarning", "Trace"]

for _command in _tables.COMMANDS:
    globals()[_command.name] = _calls.function_of(_command)
    __all__.append(_command.name)
