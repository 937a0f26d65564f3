"""Errors that are shown to the user as they are. Each message gives the cause and the next step."""


class HandrailError(Exception):
    """A failure with a message for the user."""


class UsageError(HandrailError):
    """A bad setting, argument or message."""


class ModelError(HandrailError):
    """The model or its server gave no usable reply."""


class SessionError(HandrailError):
    """A session cannot be found, opened or saved."""


class ToolError(HandrailError):
    """A tool refuses its input. The toolbox turns this into a failed result."""


class Cancelled(BaseException):
    """The turn was stopped from another thread. Like Ctrl-C, it passes through `except Exception`."""
