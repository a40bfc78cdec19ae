"""The one error that is the user's to mend."""


class InputError(Exception):
    """Bad usage or input. The message names the cause and the next step."""
