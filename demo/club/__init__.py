"""The Django site. Only the server process imports it, so Django stays out of the crawler and the tests."""
