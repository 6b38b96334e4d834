"""The queries that make Core and test the input. They open no connection and know no engine."""
