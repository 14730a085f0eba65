"""Keywords in XMP: in sidecars and in pictures. Nothing here knows of the library."""
