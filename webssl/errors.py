"""The errors that users see. Each message is one line: the file, the cause and what to do."""


class WebsslError(ValueError):
    """Something that the user can put right."""


class SourceError(WebsslError):
    """A source of pages is missing, empty or unreadable."""


class LabelsError(WebsslError):
    """The labels are missing, contradict each other or do not fit the pages."""


class ModelFileError(WebsslError):
    """A model file is missing, damaged or from a newer webssl."""


class OutputError(WebsslError):
    """A result cannot be written."""
