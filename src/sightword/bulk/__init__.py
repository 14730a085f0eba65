"""Runs of `tag` that are too large for one go: by shard, and on Ray."""
