"""From text to terms: which can be seen, and which are keywords (Charbonnier and Wartena, 2022)."""
