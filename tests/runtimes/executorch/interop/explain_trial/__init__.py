"""The models of check_explain.py."""
