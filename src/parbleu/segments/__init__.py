"""Callers' containers to rows, and the one stage that cleans and checks their text."""
