"""Secret rules: the forms that they can take, and cards of them."""
