"""The spider middleware, which decides what is followed."""
