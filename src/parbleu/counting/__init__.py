"""Rows to counts for one metric: the choice of tokenizer, batches and threads."""
