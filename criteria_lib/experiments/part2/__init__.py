"""The experiments of Basilico and Hofmann (2004), and those on the recommender."""
