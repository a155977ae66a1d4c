"""Verify rules against a table, and draw rules from one."""
