"""Text without structure, which `plain` reads.

`skim`, `page` and `lines` take lines of cards apart. Whatever else the text has goes to `printed`, for which `scan`
finds decks among its `words`. Either way `belief` checks a whole deck, by the rule of `regular`. `cut_short` finds
lines that have lost most of their cards. `passed_over` scans what a table or a document leaves out, so that no deck
hides there.
"""
