"""The strongest player we have that cannot see the stock."""

import osama


def champion(view: osama.View) -> osama.Move | None:
    """Make the safe choice that a search over a learned estimate rates best."""
    return osama.estimate(view)[0].move
