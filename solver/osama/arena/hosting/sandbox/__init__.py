"""Running a program that is not trusted: what it can reach, what it may use, and the proof that this holds."""
