"""Answers to why a column, a claim or a record came out as it did."""
