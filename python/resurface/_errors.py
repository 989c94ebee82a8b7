"""An exception for each kind of the library's errors."""


class Error(Exception):
    """Its message names the cause and the remedy."""


class NoReconstructionError(Error):
    """The photos or matches give no geometry: too few, no overlap, or no parallax."""


class BadInputError(Error, ValueError):
    """A wrong argument, unreadable input, or an unwritable output."""


class OutOfResourceError(Error):
    """Too little memory, disk space or threads; or the GPU that was asked for is not available."""


class InternalError(Error):
    """A fault in resurface."""


class CancelledError(Error):
    """The `cancel` event was set. Running again goes on from what was finished."""


# By the values of Error::Kind.
KINDS = {1: NoReconstructionError, 2: BadInputError, 3: OutOfResourceError, 4: InternalError, 5: CancelledError}
