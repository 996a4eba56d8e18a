"""Secret rules: the forms that they can take, cards of them, and their discovery."""
