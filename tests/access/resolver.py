"""For TWISTED_DNS_RESOLVER: no query leaves the machine. Other names are left to the test's proxy, as public."""

from scrapy.resolver import CachingThreadedResolver
from twisted.internet import defer, error

PRIVATE_NAMES = ("intranet.forum.test", "127.0.0.1")


class MockResolver(CachingThreadedResolver):
    def getHostByName(self, name, timeout=()):
        return defer.succeed("127.0.0.1") if name in PRIVATE_NAMES else defer.fail(error.DNSLookupError(name))
