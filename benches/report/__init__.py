"""Turns the race's samples into figures: on the terminal, and as the tables and chart of docs/performance.md."""
