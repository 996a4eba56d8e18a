"""The layouts of a file of deals. Each module states its rule at the top.

`choice` reads a file, and `structure` says which of two kinds it is.

    Rows and fields   `tables` and `card_tables` turn CSV into `rows`, and so do `records` and `items` for the values of
                      `documents`. `workbooks` turns a sheet into CSV. `deal_rows` reads a row that is a deal, and
                      `card_rows` one that is a card. `fields` picks the field that holds the cards.
    Any other text    `plain` reads it. `skim`, `page` and `lines` take lines of cards apart. Whatever else the text
                      has goes to `printed`, for which `scan` finds decks among its `words`.

Both kinds share one vocabulary of `headings`, one rule of `order`, and `wrapped` to say where a deck ends. `boards`
recognises what we refuse, `passed_over` sees that no title hides a deck, and `diagnosis` says why a file failed.
"""
