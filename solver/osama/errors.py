"""The errors that Osama raises on purpose."""


class OsamaError(Exception):
    """The base of all our errors. The message is fit to show to a user as it is."""


class MalformedError(OsamaError, ValueError):
    """Text or a file that cannot be read as what was asked for."""


class IllegalError(OsamaError, ValueError):
    """A move, position or variant that is well written but against the rules."""


class LimitError(OsamaError):
    """Input or work beyond a documented limit."""


class OutputError(OsamaError):
    """An output file that cannot be written or resumed without losing something."""


class StrategyError(OsamaError):
    """A strategy that cannot be found, loaded or compiled."""


class ClusterError(OsamaError):
    """A cluster that cannot be reached, was lost, or runs another version."""


class StrategyWarning(UserWarning):
    """A strategy failed in some games. The others were still played."""
