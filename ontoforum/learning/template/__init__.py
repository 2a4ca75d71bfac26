"""The post template: what it is, and inducing it from example pages."""
