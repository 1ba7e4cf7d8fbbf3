"""One module for each executable, named as it is."""
