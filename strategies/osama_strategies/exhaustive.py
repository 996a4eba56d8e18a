"""The strategy that sees everything."""

import osama


@osama.sees(osama.WHOLE_STOCK)
class Exhaustive:
    """See the whole stock, and play the solver's line."""

    def __init__(self) -> None:
        self.pass_number = 0
        self.plan: list[osama.Step] = []

    def __call__(self, view: osama.View) -> osama.Move | None:
        if view.pass_number != self.pass_number:
            self.pass_number = view.pass_number
            lineup, stock = (tuple(map(osama.Card, values)) for values in (view.lineup, view.upcoming))
            # Counting up to zero, a step's `dealt` is minus the number of cards still in the stock.
            self.plan = list(osama.best_line(osama.Position(lineup, stock, -len(stock), view.rules)) or ())
        if self.plan and self.plan[0].dealt == -view.stock_size:
            return self.plan.pop(0).move
        return None
