"""The errors that a user is meant to read. Each names its cause and, if there is one, the fix."""


class EdgeTongueError(Exception):
    """Base class. Commands print the message alone and exit with ``exit_code``."""

    exit_code = 2


class InputError(EdgeTongueError):
    """Bad usage, or a file that cannot be used."""


class PhotoError(InputError):
    """One photo cannot be read. A batch goes on without it."""


class GreyscalePhoto(PhotoError):
    """A readable photo with no colour in it."""


class DamagedBundle(InputError):
    """A bundle whose files are not the ones that were exported."""


class CheckFailed(EdgeTongueError):
    """The input was sound, and did not pass: the parity gate, or a self-test."""

    exit_code = 1


class ReportNotWritten(InputError):
    """The work is done and only its report failed. ``result`` is what the call would return."""

    def __init__(self, message: str, result: object) -> None:
        super().__init__(message)
        self.result = result
