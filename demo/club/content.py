# mypy: disable-error-code="import-untyped"
"""Fills the forum through machina's own models, and reads back what it holds."""

import re
import tomllib
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from random import Random
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction
from django.urls import reverse
from machina.apps.forum.models import Forum
from machina.apps.forum_conversation.forum_attachments.models import Attachment
from machina.apps.forum_conversation.models import Post, Topic
from machina.apps.forum_member.models import ForumProfile
from machina.apps.forum_permission.models import ForumPermission, UserForumPermission

from demo.club.uploads import draw_plants
from demo.forum import MEMBER_NAME, MEMBER_PASSWORD

_CONTENT = Path(__file__).parent.parent / "content.toml"
_PICTURE = re.compile(r"!\[.*?]\(/media/(.+?)\)")
_POST = re.compile(r"(?P<author>\w+)(?: >(?P<quoted>\d+))?: (?P<text>.+)", re.DOTALL)


def fill() -> None:
    content = tomllib.loads(_CONTENT.read_text(encoding="utf-8"))
    with transaction.atomic():
        User.objects.create_user(MEMBER_NAME, password=MEMBER_PASSWORD)
        for name, signature in content["signatures"].items():
            ForumProfile.objects.create(user=_member(name), signature=signature)
        for board in content["boards"]:
            _add_board(board)
        threads = [(board["name"], thread) for board in content["boards"] for thread in board["threads"]]
        for board_name, thread in sorted(threads, key=lambda pair: pair[1]["started"]):
            _add_discussion(board_name, thread)


def _add_board(board: dict[str, Any]) -> None:
    parent = _board(board["parent"]) if "parent" in board else None
    forum = Forum.objects.create(
        name=board["name"], description=board["description"], type=Forum.FORUM_POST, parent=parent
    )
    # A board that guests may not read is hidden from them, and its URL leads to the login form.
    for codename in () if board.get("members_only") else ("can_see_forum", "can_read_forum", "can_download_file"):
        permission = ForumPermission.objects.get(codename=codename)
        UserForumPermission.objects.create(permission=permission, forum=forum, anonymous_user=True, has_perm=True)


def _add_discussion(board: str, thread: dict[str, Any]) -> None:
    rng = Random(thread["title"])
    posts = [_parse(line) for line in thread["posts"]]
    topic = _add_topic(board, thread["title"], posts[0]["author"], sticky=thread.get("sticky", False))
    date = datetime.combine(thread["started"], time(8), UTC)
    Topic.objects.filter(pk=topic.pk).update(created=date)
    topic.created = date
    for place, post in enumerate(posts, 1):
        text = post["text"]
        for name in _PICTURE.findall(text):
            draw_plants(settings.MEDIA_ROOT / name)
        if post["quoted"]:
            source = posts[int(post["quoted"]) - 1]
            sentence = re.split(r"(?<=[.?!])\s", source["text"])[0]
            text = f"> **{source['author']} wrote:**\n>\n> {sentence}\n\n{text}"
        date += timedelta(minutes=rng.randint(20, 900))
        added = _add_post(topic, post["author"], text)
        for file in (it for it in thread.get("attachments", ()) if it["post"] == place):
            Attachment.objects.create(post=added, file=ContentFile(file["text"].encode(), file["name"]))
        # Django stamps a new row with the present, whatever it is told.
        Post.objects.filter(pk=added.pk).update(created=date, updated=date)
    topic.update_trackers()


def _parse(line: str) -> re.Match[str]:
    if match := _POST.fullmatch(line):
        return match
    raise ValueError(f"A post in {_CONTENT.name} does not start with a handle: {line!r}")


def _member(name: str) -> User:
    return User.objects.get_or_create(username=name)[0]


def _board(name: str) -> Forum:
    if board := Forum.objects.filter(name=name).first():
        return board
    raise LookupError(f"No board is named {name!r}.")


def _add_topic(board: str, title: str, author: str, *, sticky: bool = False) -> Topic:
    kind = Topic.TOPIC_STICKY if sticky else Topic.TOPIC_POST
    return Topic.objects.create(
        forum=_board(board), subject=title, poster=_member(author), type=kind, status=Topic.TOPIC_UNLOCKED
    )


def _add_post(topic: Topic, author: str, text: str) -> Post:
    subject = f"Re: {topic.subject}" if topic.posts_count else topic.subject
    return Post.objects.create(topic=topic, poster=_member(author), subject=subject, content=text)


def add_thread(board: str, title: str, author: str, text: str) -> None:
    with transaction.atomic():
        _add_post(_add_topic(board, title, author), author, text)


def add_reply(title: str, author: str, text: str) -> None:
    with transaction.atomic():
        if not (topic := Topic.objects.filter(subject=title).first()):
            raise LookupError(f"No thread has the title {title!r}.")
        _add_post(topic, author, text)


def _public_boards() -> set[int]:
    readable = UserForumPermission.objects.filter(anonymous_user=True, permission__codename="can_read_forum")
    return set(readable.values_list("forum_id", flat=True))


def _own_words(markdown: str) -> str:
    paragraphs = [paragraph for paragraph in markdown.split("\n\n") if not paragraph.startswith((">", "!["))]
    return re.sub(r"(?m)^- ", "", "\n\n".join(paragraphs))


def posts() -> list[dict[str, Any]]:
    public = _public_boards()
    return [
        {
            "board": topic.forum.name,
            "title": topic.subject,
            "position": position,
            "author": post.poster.username,
            "date": post.created.isoformat(),
            "text": _own_words(post.content.raw),
            "members_only": topic.forum_id not in public,
        }
        for topic in Topic.objects.select_related("forum").order_by("pk")
        for position, post in enumerate(topic.posts.select_related("poster").order_by("created"), 1)
    ]


def paths() -> dict[str, str]:
    longest = Topic.objects.order_by("-posts_count").first()
    thread = reverse("forum_conversation:topic", args=(longest.forum.slug, longest.forum.pk, longest.slug, longest.pk))
    private = Forum.objects.exclude(pk__in=_public_boards()).get()
    return {
        "home": reverse("home"),
        "entry": reverse("forum:index"),
        "deep": f"{thread}?page=2",
        "login": reverse("login"),
        "members": reverse("forum:forum", args=(private.slug, private.pk)),
    }
