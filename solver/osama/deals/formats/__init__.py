"""The layouts of a file of deals. Each module states its rule at the top.

`choice` reads a file, and `structure` says which of two kinds it is.

    workbooks -> tables -+
                         +-> rows     what has structure becomes rows and fields, which say order, grouping and names
              documents -+
                             text     anything else is lines of cards, or else is scanned for decks

The modules beside this one serve both kinds. There is one vocabulary of `headings`, one rule of `order`, and
`wrapped` to say where a deck ends. `boards` recognises what we refuse, and `diagnosis` says why a file failed.
"""
