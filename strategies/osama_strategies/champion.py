"""The strongest player we have that cannot see the stock."""

from typing import Annotated

import osama


@osama.sees("k")
def champion(view: osama.View, k: Annotated[int, range(17)] = 0) -> osama.Move | None:
    """Make the safe choice that a search over a learned estimate rates best.

    `k` is how many of the next cards it sees.
    """
    return osama.estimate(view)[0].move
