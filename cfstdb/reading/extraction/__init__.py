"""A paper's specimen tables as a draft sheet, with whatever is doubtful marked for the curator.

A PDF's letters become phrases (`phrases`), and its phrases grids (`page_tables`). Markdown, a web
page or pasted text gives grids directly (`documents`). Each grid becomes a table with one row of
headers and its groups filled (`specimen_tables`). The tables are joined by label (`joining`), or by
tube or mix (`materials`). Then `set_apart` tells which rows are not the paper's tests, and
`quotations` finds the paper's words on the others. `drafts` calls these in order.
"""
