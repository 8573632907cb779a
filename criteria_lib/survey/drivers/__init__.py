"""Answers about a survey: what matters, what to improve first, how groups differ, and whether criteria interact."""
