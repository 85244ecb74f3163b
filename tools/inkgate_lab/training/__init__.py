"""From writers to a bundle."""
