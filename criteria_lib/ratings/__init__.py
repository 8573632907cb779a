"""`Ratings`, the table that every analysis takes, with its scales and ids."""
