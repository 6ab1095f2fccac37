"""The failures that a user can mend. The command line prints them as one line."""


class GutbrainError(Exception):
    """A job failed. The message names the file or setting, and the cause."""


class UsageError(GutbrainError):
    """The call itself is wrong, whatever the files hold."""
