"""CSV and the like, turned into `rows`: `deal_tables` have a row for each deal, and `card_tables` for each card."""
