"""The strongest player we have that cannot see the stock."""

import osama


def champion(view: osama.View) -> osama.Move | None:
    """Make the choice that `osama.estimate` rates best. Never fatal."""
    return osama.estimate(view)[0].move
