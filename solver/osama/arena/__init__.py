"""Where strategies play: what they see, how they are loaded and run, and how they compare."""
