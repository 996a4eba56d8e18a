"""Rows and fields: the one model that tables, sheets and records are read by.

`fields` picks the field that holds the cards. A `row` is either a deal, which `deal_rows` reads, or a card, for which
`card_columns` says what each field is and `card_rows` gathers the decks.
"""
