"""The layouts of a file of deals. Each module states its rule at the top.

`choice` finds a file's structure, and hands it to one of these:

    documents    JSON, JSON Lines and Python literals
    tables       CSV or TSV with a row for each deal
    card_rows    tables and lists with a row for each card
    plain        anything else: `lines` takes a line apart, and `wrapped` groups lines into decks

`workbooks` turns a sheet into CSV first. `fields` picks the field that holds the cards. `boards` and
`unknown` recognise what we refuse.
"""
