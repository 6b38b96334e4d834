"""Runs an existing dbt project around Sayan. dbt itself only ever runs in a subprocess."""
