"""What lies behind and around a score: significance, explanations, selection, diversity."""
