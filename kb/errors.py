"""The one exception that callers need to catch."""


class KbvqaError(Exception):
    """A problem the user can put right. Its message names the cause, and commands print it without a traceback."""
