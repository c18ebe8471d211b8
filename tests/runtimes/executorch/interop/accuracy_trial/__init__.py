"""The models and the faults of check_accuracy.py."""
