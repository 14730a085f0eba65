"""Runs of `tag` that are too large for one go: by shard, in several processes, and on Ray."""
