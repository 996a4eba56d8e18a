"""Judging strategies. These words are used throughout:

strategy    a function or class that chooses moves              def choose(view): ...
plugin      a strategy as it was asked for, none of it yet run  "peek:k=3", "mine.py", "class/:ann.py"
entry       a plugin from a folder, with a copy of its files    "class/:ann.py"
player      a plugin under its name in one run                  ann
host        a process in which a plugin is loaded
terms       what all the players of a run play by               the rules, seed 1, 100 passes, 10 seconds a game
submission  whatever one author handed in                       ann.py, cara/, Ann Lee_123
chunk       games that are played together, from a fresh start  games 251 to 500
scorecard   how one player did in each game of one chunk        won in 2 passes, lost in 1, ...
tally       what one player's scorecards add up to              500 games, 237 won
standing    a tally as the user gets it, with intervals         47.4% ±4.4

`plugins` and `entries` turn names into plugins, and `hosting` turns a plugin and a chunk into a scorecard. On those
stand the things that users do: `compare`, `tune`, `review`, `check`, `replay` and `positions`.
"""
