"""Files of deals to files of solutions, and back: solving in bulk, and checking the results."""
