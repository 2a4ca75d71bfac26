"""What members and moderators do to a forum's content. A post keeps its id wherever it goes."""

from bisect import insort
from dataclasses import replace
from datetime import timedelta
from random import Random

from tests.synthetic.content import ID_STRIDE, Content
from tests.synthetic.model import Board, Member, Post, Thread
from tests.synthetic.prose import slugify
from tests.synthetic.writing import paragraphs


class ChangingContent(Content):
    def add_thread(self, board: Board, title: str | None, author: str | None, text: str | None) -> Thread:
        thread = self._empty_thread(board, title)
        self.add_reply(thread, author, text)
        return thread

    def _empty_thread(self, board: Board, title: str | None) -> Thread:
        number = len(self.sizes)
        words = self.prose.title_words(Random(f"{self.seed}/thread/{number}"), number)
        slug = slugify(title or " ".join(words))
        if slug[-1].isdigit() or self.thread_by_slug(slug):  # A final number would read as a page's.
            slug += f"-{slugify(words[-1])}"
        title = title or self.prose.join(words)
        thread = Thread(number, self._thread_id(number), title, slug, board, [], board.on_topic, False, self._locate)
        self._added_slugs[slug] = number
        self._changed[number] = thread
        self.sizes.append(0)
        return thread

    def add_reply(self, thread: Thread, author: str | None, text: str | None) -> Post:
        thread = self._keep(thread)
        post_id = self._first_post_id + (self._posts_before[-1] + len(self._added_posts)) * ID_STRIDE
        post = self.writer.post(Random(f"{self.seed}/{post_id}"), post_id, self.now, thread.posts, thread.on_topic)
        post.edited = None
        if author is not None:
            post.author = author
            post.member = next((member for member in self.writer.members if member.name == author), None)
        if text is not None:
            post.parts = paragraphs(text)
        self._unlist(thread)
        for numbers in (self.activity, self.listed[thread.board]):
            numbers.insert(0, thread.number)
        thread.posts.append(post)
        self.sizes[thread.number] += 1
        self._added_posts[post_id] = thread.number
        return post

    def edit_post(self, thread: Thread, position: int, text: str) -> Post:
        post = self._keep(thread).posts[position - 1]
        post.parts = [*post.quotes, *paragraphs(text)]
        post.edited = self.now if self.traits.edit_notes else None
        return post

    def delete_post(self, thread: Thread, position: int) -> Post:
        thread = self._keep(thread)
        if len(thread.posts) == 1:
            raise ValueError("This is the thread's only post: delete the thread instead.")
        post = thread.posts.pop(position - 1)
        self.sizes[thread.number] -= 1
        for answer in thread.posts:
            if answer.reply_to == post.id:
                answer.reply_to = post.reply_to
        return post

    def delete_thread(self, thread: Thread, forward_to: Board | Thread | None = None) -> None:
        self._unlist(self._keep(thread))
        self.sizes[thread.number] = 0
        self._unpin(thread)
        if forward_to:
            self.forwards.append((thread, forward_to))

    def move_thread(self, thread: Thread, board: Board) -> None:
        thread = self._keep(thread)
        self._unlist(thread)
        self._unpin(thread)
        thread.board, thread.sticky = board, False
        self._list(thread)

    def merge_threads(self, source: Thread, target: Thread, redirect: bool) -> None:
        if source.number == target.number:
            raise ValueError("A thread cannot be merged with itself.")
        source, target = self._keep(source), self._keep(target)
        self.delete_thread(source, target if redirect else None)
        self._set_posts(target, sorted(target.posts + source.posts, key=lambda post: post.date))

    def split_thread(self, thread: Thread, position: int, title: str | None) -> Thread:
        if not 1 < position <= len(thread.posts):
            raise ValueError("A split must leave a post in each thread.")
        thread = self._keep(thread)
        new = self._empty_thread(thread.board, title)
        self._set_posts(new, thread.posts[position - 1 :])
        self._set_posts(thread, thread.posts[: position - 1])
        return new

    def cross_post(self, thread: Thread, board: Board) -> Thread:
        twin = self.add_thread(board, thread.title, thread.posts[0].author, None)
        twin.posts[0].parts = list(thread.posts[0].parts)
        return twin

    def rename_member(self, member: Member, name: str) -> Member:
        renamed, members = replace(member, name=name, slug=slugify(name)), self.writer.members
        self.signers = {renamed if signer == member else signer for signer in self.signers}
        # Before the list of members changes, or a thread that is made only now would quote the new name.
        for thread in map(self.thread, self.activity):
            self._changed[thread.number] = thread
            for post in thread.posts:
                if post.member == member:
                    post.member, post.author = renamed, name
        members[members.index(member)] = renamed
        return renamed

    def _set_posts(self, thread: Thread, posts: list[Post]) -> None:
        self._unlist(thread)
        thread.posts, self.sizes[thread.number] = posts, len(posts)
        for post in posts:
            post.reply_to = None  # The tree would no longer read in the order of writing.
            self._added_posts[post.id] = thread.number
        self._list(thread)

    def _list(self, thread: Thread) -> None:
        for numbers in (self.activity, self.listed[thread.board]):
            insort(numbers, thread.number, key=lambda number: self.now - self.thread(number).posts[-1].date)

    def _unpin(self, thread: Thread) -> None:
        self.stickies[thread.board] = [number for number in self.stickies[thread.board] if number != thread.number]
        self.announcement = None if self.announcement == thread.number else self.announcement
        self.moved = None if self.moved == thread.number else self.moved

    def _keep(self, thread: Thread) -> Thread:
        """A thread that is about to change can no longer be made from the seed. Each change takes a minute."""
        self.now += timedelta(minutes=1)
        self._post_counts.clear()
        return self._changed.setdefault(thread.number, thread)

    def _unlist(self, thread: Thread) -> None:
        if self.sizes[thread.number]:
            self.activity.remove(thread.number)
            if thread.number not in self.unlisted:
                self.listed[thread.board].remove(thread.number)
            self.unlisted.discard(thread.number)
