"""Data quality: the structural checks, the logical tests and the further checks, as queries."""
