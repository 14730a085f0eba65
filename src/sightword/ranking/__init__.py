"""Runs trained models in numpy, so that tagging needs no training library."""
