"""Chunks to totals: the one loop over systems, metrics and groups."""
