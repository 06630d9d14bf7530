"""The one exception that every way in shows to a person as it is."""


class Refusal(Exception):
    """A request that FlowNex will not carry out. The message names the cause in one line."""
