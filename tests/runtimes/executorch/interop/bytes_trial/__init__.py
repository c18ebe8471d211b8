"""The models and the right answers of check_bytes.py."""
