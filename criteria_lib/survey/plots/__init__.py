"""The figures of a survey's answers. `criteria_lib.plots` hands them on."""
