"""The one error that users see."""


class Refusal(Exception):
    """Bad input. The message names the file or value, the cause and the remedy."""
