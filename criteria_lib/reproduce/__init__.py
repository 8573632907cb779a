"""`criteria reproduce`: every table and figure of both papers, as files."""
