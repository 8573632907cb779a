"""A user's file to `Ratings`.

`files` gets the bytes, and `text`, `workbooks` or `labelled` make a `Table` of them, with `headers` and `body`.
`answers` lists what each column holds. `directions` has the rule for which end is best, and `questions` asks where
that cannot tell. `scales` reads the cells, and `reader` accounts for every row.
"""
