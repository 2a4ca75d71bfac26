"""What it takes to be let in: cookies, credentials and login forms. And where not to go."""
