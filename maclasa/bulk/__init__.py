"""Long jobs that write a table: they stream, resume after a kill, and split into shards."""
