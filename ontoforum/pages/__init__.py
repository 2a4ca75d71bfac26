"""One page: decoding, records, link groups, kind, posts and dates."""
