"""Answers about a survey: which criteria matter, and whether they interact."""
