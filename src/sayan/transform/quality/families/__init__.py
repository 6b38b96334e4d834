"""The families of rule that every logical test is declared through."""
