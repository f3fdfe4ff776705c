"""The package's exceptions and its warning."""


class Error(Exception):
    """The base of tailbound's errors. `parameter` is the keyword at fault, or empty if there is no single one."""

    __module__ = "tailbound"

    def __init__(self, message: str, parameter: str = "") -> None:
        super().__init__(message)
        self.parameter = parameter


class InputError(Error, ValueError):
    """The input is at fault."""

    __module__ = "tailbound"


class RunError(Error, RuntimeError):
    """Sound input failed while it ran, as with a full disk or a GPU fault."""

    __module__ = "tailbound"


class TailboundWarning(UserWarning):
    """A reason to doubt a result, or something that was dropped or assumed.

    Its text starts with its `code`, so `warnings.filterwarnings("ignore", "infinite-variance")` hides one kind.
    """

    __module__ = "tailbound"

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message, code)
        self.message = message
        self.code = code

    def __str__(self) -> str:
        return f"{self.code}: {self.message}" if self.code else self.message


def refusal(keyword: str, reason: str) -> InputError:
    return InputError(f"{keyword}: {reason}", keyword)
