"""The public verbs, their frozen results, and saved models."""
