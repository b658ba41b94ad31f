"""Refusals. Each message is one line that names the cause, fit to show to a user."""

from pydantic import ValidationError


class MacLaSaError(ValueError):
    """Base of everything that the package refuses on purpose."""


class InputError(MacLaSaError):
    """An argument is unknown, of the wrong kind or past a limit."""


class CheckpointError(MacLaSaError):
    """A checkpoint or a pretrained backbone cannot be read or written."""


class DataError(MacLaSaError):
    """A recipe, a corpus or a file of texts cannot be used."""


class UnchangedWarning(UserWarning):
    """No rewrite of a text was found, so it came back as it was."""


class WeakAspectWarning(UserWarning):
    """A taught aspect does not tell its own examples apart."""


def one_line(error: BaseException) -> str:
    """The gist of another library's error, to quote inside one of ours."""
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        field = ".".join(str(step) for step in fault["loc"])
        message = fault["msg"].removeprefix("Value error, ")
        return f"{field}: {message}" if field else message
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__
