"""The compiled game: how we compile, seeds, compositions, the packed position, the view, and the game loop."""
