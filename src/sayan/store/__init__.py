"""What the target remembers between runs: input, snapshots, history and what was built."""
