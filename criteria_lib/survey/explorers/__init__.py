"""The form, and the widgets on a survey's answers. `criteria_lib.explorers` hands them on."""
