"""From a picture to a reading, for one bed and for many at once."""
