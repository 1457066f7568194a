"""Each stage beside its peer: a module for each pair."""
