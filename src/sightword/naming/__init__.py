"""From a picture's embedding to the names that people would give to what it shows.

After Mathews, Xie and He, "Choosing Basic-Level Concept Names Using Visual and Language Context"
(WACV 2015): detect concepts, judge whether each would be described, choose its name, and rank.
"""
