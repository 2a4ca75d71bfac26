"""The families of URLs that forum engines use, as templates below the forum's mount point."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scheme:
    """Without `board_page` and `thread_page`, the page number is a query parameter."""

    board: str
    thread: str
    post: str
    member: str
    tool: str  # login, search, reply and the like
    board_page: str = ""
    thread_page: str = ""
    short_thread: str = ""
    entry: str = ""
    always_offset: bool = False

    @property
    def threads_can_move(self) -> bool:
        return ".php" not in self.thread and "{board_" not in self.thread


def _suffixed(page: str, *, board: str, thread: str, **others: str) -> Scheme:
    return Scheme(board=board, thread=thread, board_page=board + page, thread_page=thread + page, **others)


SCHEMES = {
    "id": Scheme(board="f/{id}", thread="t/{id}", post="p/{post}", member="u/{id}", tool="{tool}"),
    "query": Scheme(
        entry="index.php",
        board="viewforum.php?f={id}",
        thread="viewtopic.php?f={board_id}&t={id}",
        short_thread="viewtopic.php?t={id}",
        post="viewtopic.php?p={post}",
        member="profile.php?mode=view&u={id}",
        tool="posting.php?mode={tool}",
    ),
    "one-script": Scheme(
        entry="bb.cgi",
        board="bb.cgi?m=list&id={id}",
        thread="bb.cgi?m=read&id={id}",
        post="bb.cgi?m=read&msg={post}",
        member="bb.cgi?m=who&id={id}",
        tool="bb.cgi?m={tool}",
    ),
    "dotted": Scheme(
        entry="index.php",
        board="index.php?board={id}.0",
        board_page="index.php?board={id}.{page}",
        thread="index.php?topic={id}.0",
        thread_page="index.php?topic={id}.{page}",
        post="index.php?topic={id}.msg{post}",
        member="index.php?action=profile;u={id}",
        tool="index.php?action={tool}",
        always_offset=True,
    ),
    "slug": _suffixed(
        "page/{page}/",
        board="section/{slug}/",
        thread="topic/{slug}/",
        post="reply/{post}/",
        member="users/{slug}/",
        tool="{tool}/",
    ),
    "board-slug": _suffixed(
        "page/{page}/",
        board="{slug}/",
        thread="{board_slug}/{slug}/",
        post="postid/{post}/",
        member="people/{slug}/",
        tool="{tool}/",
    ),
    "hash": Scheme(board="g/{hash}", thread="d/{hash}", post="d/{hash}/m/{post}", member="by/{hash}", tool="{tool}"),
    "slug-dot-id": _suffixed(
        "page-{page}",
        board="forums/{slug}.{id}/",
        thread="threads/{slug}.{id}/",
        short_thread="threads/{id}/",
        post="threads/{slug}.{id}/post-{post}",
        member="members/{slug}.{id}/",
        tool="{tool}/",
    ),
    "routed-dot-id": _suffixed(
        "page-{page}",
        entry="index.php",
        board="index.php?forums/{slug}.{id}/",
        thread="index.php?threads/{slug}.{id}/",
        short_thread="index.php?threads/{id}/",
        post="index.php?posts/{post}/",
        member="index.php?members/{slug}.{id}/",
        tool="index.php?{tool}/",
    ),
    "routed-path": _suffixed(
        "page/{page}/",
        board="index.php?/forum/{id}-{slug}/",
        thread="index.php?/topic/{id}-{slug}/",
        post="index.php?/topic/{id}-{slug}/&do=find&comment={post}",
        member="index.php?/profile/{id}-{slug}/",
        tool="index.php?/{tool}/",
    ),
    "script-query": _suffixed(
        "/page{page}",
        entry="forum.php",
        board="forumdisplay.php?{id}-{Slug}",
        thread="showthread.php?{id}-{Slug}",
        short_thread="showthread.php?t={id}",
        post="showthread.php?{id}-{Slug}&p={post}&viewfull=1",
        member="member.php?{id}-{Slug}",
        tool="{tool}.php",
    ),
    "script-path": _suffixed(
        "/page{page}",
        entry="forum.php",
        board="forumdisplay.php/{id}-{Slug}",
        thread="showthread.php/{id}-{Slug}",
        short_thread="showthread.php?t={id}",
        post="showthread.php?p={post}",
        member="member.php/{id}-{Slug}",
        tool="{tool}.php",
    ),
    "html": Scheme(
        board="{slug}/",
        board_page="{slug}/index{page}.html",
        thread="{board_slug}/{id}-{slug}.html",
        thread_page="{board_slug}/{id}-{slug}-{page}.html",
        short_thread="showthread.php?t={id}",
        post="{post}-post{position}.html",
        member="members/{slug}.html",
        tool="{tool}.php",
    ),
    "board-path": _suffixed(
        "/page{page}",
        board="{path}",
        thread="{board_path}/{id}-{slug}",
        short_thread="node/{id}",
        post="{board_path}/{id}-{slug}?p={post}",
        member="member/{id}-{slug}",
        tool="{tool}",
    ),
    "slug-then-id": Scheme(
        board="c/{path}/{id}",
        thread="t/{slug}/{id}",
        short_thread="t/{id}",
        post="t/{slug}/{id}/{position}",
        member="u/{slug}",
        tool="{tool}",
    ),
    "id-then-slug": _suffixed(
        "/p{page}",
        board="categories/{slug}",
        thread="discussion/{id}/{slug}",
        short_thread="discussion/{id}",
        post="discussion/comment/{post}/",
        member="profile/{id}/{Slug}",
        tool="entry/{tool}",
    ),
}
