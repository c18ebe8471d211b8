"""Exports and runs models on XNNPACK, and reads the right answers from inside its runtime."""
