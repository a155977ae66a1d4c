"""What duplicate categories cost a classifier: measured on a user's table, and simulated."""
