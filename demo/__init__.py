"""A real django-machina forum on loopback, for the demonstration and the tests."""
