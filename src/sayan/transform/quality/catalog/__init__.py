"""Every built-in test, declared once."""
