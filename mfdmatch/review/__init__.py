"""Explanations, questions for a person, and the page that shows them."""
