"""What each metric is: its settings, conventions, signature and formula."""
