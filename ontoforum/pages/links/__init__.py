"""A page's links: lists of boards and threads with their counts, pagers and breadcrumbs."""
