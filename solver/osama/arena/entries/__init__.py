"""The entries of a folder, and the private copy that each plays from."""
