"""Fitting the shipped networks and weights."""
