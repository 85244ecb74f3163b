"""From a bundle and unseen writers to figures."""
