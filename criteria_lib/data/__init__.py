"""The named data sets with their download and stand-ins, simulated surveys, and the published tables."""
