"""The layouts of a file of deals. Each module states its rule at the top.

`choice` reads a file, and `structure` hands it to one of these:

    documents      JSON, JSON Lines and Python literals, whose values `records` and `items` search
    tables         CSV or TSV with a row for each deal
    card_tables    the same with a row for each card, which `card_columns` and `card_rows` read
    plain          anything else: `page` and `lines` take lines apart, and `wrapped` groups them into decks

`workbooks` turns a sheet into CSV first, once `workbook_parts` and `workbook_size` have measured it. `delimited`
splits CSV. `fields` picks the field that holds the cards. `boards` and `unknown` recognise what we refuse.
"""
