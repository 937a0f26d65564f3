"""Why an edit cannot be made."""

from ..core.errors import HandrailError


class EditError(HandrailError):
    """Nothing was changed."""
