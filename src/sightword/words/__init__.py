"""English: the lexicon and its traces, parts of speech, and noun phrases."""
