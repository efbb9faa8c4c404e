"""The error that users see as a message, without a traceback."""


class DprimeError(ValueError):
    """Bad input, or a failure whose cause the message names."""
