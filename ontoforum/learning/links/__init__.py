"""Learning from a page's links which are boards, threads and pagers, and reading a listing by that."""
