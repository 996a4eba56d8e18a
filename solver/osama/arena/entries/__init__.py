"""From a folder or a zip to its entries, and the private copy that each plays from.

A *submission* is whatever one author handed in. It becomes an *entry* if it has one evident strategy.

    folder.py       what a run asks: who is entered, and with which files
    examiner.py     the process that answers, under an entry's limits, by way of
      listing.py      which files are whose
      files.py        reading them, on disk or in an archive
      finding.py      the strategy among them
    entry.py        the result, from which each copy is made
"""
