"""The two papers' recipes and protocols, from a data set's folder to a report or a bundle."""
