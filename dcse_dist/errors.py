"""Errors whose message is written for the user. The command prints them without a traceback."""


class DcseError(Exception):
    """A run could not go on. Finished work is kept. The command exits with 1."""


class InputError(DcseError):
    """Bad usage or bad input: the message names the file, the place and the cause. Exit 2."""
