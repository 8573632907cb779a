"""A user's file to `Ratings`.

`files` gets the bytes, and `text`, `workbooks` or `labelled` make a `Table` of them, with `headers` and `body`. Then
`proposals` says what each column's scale may be, `values` reads the cells on it, and `reader` accounts for every row.
"""
