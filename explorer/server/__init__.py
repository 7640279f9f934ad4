"""Serving the dashboard and the lessons with Voila."""
