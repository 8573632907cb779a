"""The ratings table, its scales, and the ways to get one: files, named data sets and simulation."""
