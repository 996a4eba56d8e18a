"""Clock Solitaire, and the proof that its cards may be dealt lazily."""
