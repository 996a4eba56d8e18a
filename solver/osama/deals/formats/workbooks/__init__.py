"""Excel workbooks. `sheets` gives each sheet as CSV, from `parts` whose `size` has been measured."""
