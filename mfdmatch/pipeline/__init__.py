"""The only code that knows the order of the stages. Read `run`, then `fit`, then `apply`."""
