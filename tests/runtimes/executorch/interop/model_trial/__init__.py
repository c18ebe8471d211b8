"""Real architectures in tiny random configurations, and what their exporter knows of them."""
