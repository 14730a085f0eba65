"""The errors that sightword raises. Each message is written to be shown to a user as it is."""


class SightwordError(Exception):
    """Base of every error below."""


class UsageError(SightwordError, ValueError):
    """The call itself is wrong, such as a missing path or an option out of range."""


class InputError(SightwordError):
    """One picture or row is bad. It becomes that record's `error`, and the run goes on."""


class LibraryError(SightwordError):
    """The library's file is missing, damaged, of a newer format, or cannot be written."""


class ModelError(SightwordError):
    """The encoder or a model folder cannot be fetched or used."""
