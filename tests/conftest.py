import os

from hypothesis import settings

from tests.postgres import either_database, module_store_url, postgres, postgres_url, reused_url, store_url  # noqa: F401

os.environ.pop("ONTOFORUM_DATABASE_URL", None)  # no test may touch the developer's own store

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
