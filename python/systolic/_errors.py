class Error(Exception):
    """Base of the package's errors."""

    __module__ = "systolic"


class InputError(Error, ValueError):
    """The input or the request is at fault."""

    __module__ = "systolic"


class RunError(Error, RuntimeError):
    """The request is sound but could not be carried out, or a check disagreed."""

    __module__ = "systolic"


class OutOfMemoryError(RunError, MemoryError):
    """The system refused the memory. Callers catch it as either of its bases."""


class ResultWarning(UserWarning):
    """The result may not be what is wanted, as after an overflow."""

    __module__ = "systolic"
