"""The kinds of care that members get, as data."""
