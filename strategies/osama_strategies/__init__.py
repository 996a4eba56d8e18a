"""The built-in strategies. They use the public API of `osama`, as any plugin does."""
