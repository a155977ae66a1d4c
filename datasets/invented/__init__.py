"""A broad random prior over tables with known duplicates, to train the `auto` method on."""
