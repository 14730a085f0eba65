"""Joins what the text says with what the pixels show."""
