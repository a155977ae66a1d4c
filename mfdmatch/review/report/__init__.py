"""The page as a file that works offline."""
