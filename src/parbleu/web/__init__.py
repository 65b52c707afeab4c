"""The calculator: a local page that calls the same jobs as the command."""
