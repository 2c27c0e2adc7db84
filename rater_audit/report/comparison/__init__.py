"""A comparison of two audits as sentences, pictures and tables."""
