"""The `tailbound` command, which replaces this process with the program that the package carries.

It stands outside the package so as not to import it. That would take time, and under OMP_PROC_BIND would leave the
program bound to one core.
"""

import os
import signal
import sys
from importlib.util import find_spec


def main() -> None:
    package = find_spec("tailbound")
    # An editable install has two folders.
    for folder in (package and package.submodule_search_locations) or []:
        program = os.path.join(folder, "bin", "tailbound")
        if os.path.exists(program):
            # Python ignores these, and the program would inherit that.
            for number in (signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(number, signal.SIG_DFL)
            os.execv(program, [program, *sys.argv[1:]])
    sys.exit("error: the package tailbound lacks its program; install it again")
