"""The Scrapy project's settings. The spiders bring their own defaults (see addon.py); what is set here wins."""

BOT_NAME = "ontoforum"
SPIDER_MODULES = ["ontoforum.spiders"]
LOG_LEVEL = "INFO"

# Tell site owners how to reach you. It goes into the user agent.
# ONTOFORUM_CONTACT = "you@example.org"
