"""The interaction test. `verdict` is the way in."""
