class Error(Exception):
    """Base of the package's errors. A message's `--some-flag` is the keyword `some_flag`."""

    __module__ = "systolic"


class InputError(Error, ValueError):
    """The input or the request is at fault."""

    __module__ = "systolic"


class RunError(Error, RuntimeError):
    """The request is sound but could not be carried out, or a check disagreed."""

    __module__ = "systolic"


class ResultWarning(UserWarning):
    """The result may not be what is wanted, as after an overflow."""

    __module__ = "systolic"
