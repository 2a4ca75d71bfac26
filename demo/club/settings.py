# mypy: disable-error-code="import-untyped"
"""Django's settings for the club's site."""

import secrets
from pathlib import Path
from typing import Any

from machina import MACHINA_MAIN_STATIC_DIR, MACHINA_MAIN_TEMPLATE_DIR

_MACHINA_APPS = (
    "forum",
    "forum_conversation",
    "forum_conversation.forum_attachments",
    "forum_conversation.forum_polls",
    "forum_feeds",
    "forum_member",
    "forum_moderation",
    "forum_permission",
    "forum_search",
    "forum_tracking",
)
_APPS = [
    *(f"django.contrib.{name}" for name in ("auth", "contenttypes", "messages", "sessions", "staticfiles")),
    *("haystack", "mptt", "widget_tweaks", "machina"),
    *(f"machina.apps.{name}" for name in _MACHINA_APPS),
]
_MEMORY_CACHE = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}


def settings_for(database: Path) -> dict[str, Any]:
    return {
        "SECRET_KEY": secrets.token_hex(),
        "ALLOWED_HOSTS": ["127.0.0.1", "localhost"],
        "ROOT_URLCONF": "demo.club.urls",
        "INSTALLED_APPS": _APPS,
        "MIDDLEWARE": [
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
            "machina.apps.forum_permission.middleware.ForumPermissionMiddleware",
        ],
        "TEMPLATES": [
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "DIRS": [Path(__file__).parent / "templates", MACHINA_MAIN_TEMPLATE_DIR],
                "APP_DIRS": True,
                "OPTIONS": {
                    "context_processors": [
                        "django.template.context_processors.request",
                        "django.contrib.auth.context_processors.auth",
                        "django.contrib.messages.context_processors.messages",
                        "machina.core.context_processors.metadata",
                    ]
                },
            }
        ],
        "DATABASES": {
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": database,
                # Even a guest's visit writes, so concurrent requests have to queue for the lock.
                "OPTIONS": {"timeout": 30, "transaction_mode": "IMMEDIATE", "init_command": "PRAGMA synchronous=OFF"},
            }
        },
        # The database is thrown away, so tables come straight from the models and passwords are hashed cheaply.
        "MIGRATION_MODULES": {app.rpartition(".")[2]: None for app in _APPS},
        "PASSWORD_HASHERS": ["django.contrib.auth.hashers.MD5PasswordHasher"],
        "DEFAULT_AUTO_FIELD": "django.db.models.AutoField",
        "CACHES": {"default": _MEMORY_CACHE, "machina_attachments": _MEMORY_CACHE},
        "HAYSTACK_CONNECTIONS": {"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}},
        "LOGGING": {
            "version": 1,
            "disable_existing_loggers": False,
            "handlers": {"stderr": {"class": "logging.StreamHandler"}},
            "root": {"handlers": ["stderr"], "level": "ERROR"},
        },
        "MEDIA_ROOT": database.parent / "media",
        "STATIC_URL": "/static/",
        "STATICFILES_DIRS": [MACHINA_MAIN_STATIC_DIR],
        "TIME_ZONE": "UTC",
        "LOGIN_URL": "login",
        "LOGIN_REDIRECT_URL": "forum:index",
        "MACHINA_FORUM_NAME": "Millbrook Club Forum",
        "MACHINA_FORUM_TOPICS_NUMBER_PER_PAGE": 4,
        "MACHINA_TOPIC_POSTS_NUMBER_PER_PAGE": 4,
        "MACHINA_DEFAULT_AUTHENTICATED_USER_FORUM_PERMISSIONS": [
            "can_see_forum",
            "can_read_forum",
            "can_download_file",
            "can_start_new_topics",
            "can_reply_to_topics",
            "can_edit_own_posts",
            "can_post_without_approval",
        ],
    }
