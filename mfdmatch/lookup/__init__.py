"""Match a few new rows against many known ones, at a cost that does not grow with the known."""
