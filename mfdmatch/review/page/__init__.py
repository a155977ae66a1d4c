"""The page that the app serves and the report stores: its code, and the data that it shows."""
