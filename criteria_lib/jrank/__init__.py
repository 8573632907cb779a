"""Part II (Basilico and Hofmann 2004): learning ratings with a user kernel times an item kernel."""
