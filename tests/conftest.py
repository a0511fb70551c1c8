from hypothesis import settings

pytest_plugins = ["session_messaging.testing.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
