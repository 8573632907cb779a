"""The experiments of Wolfe and Zhang (2010)."""
