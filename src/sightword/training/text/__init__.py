"""Training and evaluation of what is found in text: visible terms, keywords and concreteness."""
