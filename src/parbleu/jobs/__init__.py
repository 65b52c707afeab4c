"""A typed request in, results and notices out: what the command does, without its flags."""
