"""Playing an entry, which is other people's code. The cards stay with a referee, and the entry only answers questions.

    the run  <-- scorecard --  a referee  -- a view -->  the entry, in a sandbox
    referees.py                referee.py <-- a choice --  inside.py, or its own strategy.sh

The referee runs the ordinary game loops, on a stand-in for the strategy: `python_entry.py` or `program.py`.
"""
