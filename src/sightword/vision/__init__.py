"""From a picture or a text to its embedding: decoding, the encoder and its cache."""
