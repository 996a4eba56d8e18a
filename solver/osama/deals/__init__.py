"""Where deals come from: files and text in any usual notation, deal numbers, and seeds."""
