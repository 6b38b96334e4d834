"""What became of a source's claims and member months between its promoted input and its new one."""
