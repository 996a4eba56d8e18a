"""From a folder or a zip to its entries, and the private copy that each plays from.

A *submission* is whatever one author handed in. It becomes an *entry* if it has one evident strategy.
"""
