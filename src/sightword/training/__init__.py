"""Builds models from data. Needs the `train` extra; tagging never imports it."""
