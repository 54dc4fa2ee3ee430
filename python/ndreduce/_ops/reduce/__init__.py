"""Reducers along axes."""
