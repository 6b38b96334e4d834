"""Combines a table's deliveries, so that only the rows that stand are stored."""
