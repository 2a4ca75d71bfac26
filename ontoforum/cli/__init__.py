"""The ontoforum command."""
