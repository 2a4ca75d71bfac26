"""Boards and threads. Only a few numbers are kept for each thread; its words are made from the seed on demand."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from copy import copy
from datetime import timedelta
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from random import Random

from tests.synthetic.model import Board, Member, Post, Thread
from tests.synthetic.prose import slugify
from tests.synthetic.traits import BESIDE_LONG_BOARD, LARGE, Traits
from tests.synthetic.writing import Writer

_HISTORY_MINUTES = 900 * 24 * 60
ID_STRIDE = 3  # Ids have gaps, as they do where spam was deleted.
_ODD_TITLES = (
    *("4th of July", "11.22.63", "May 2019", "Yesterday", "2 weeks ago", "9:30"),
    *("1984", "2", "404", "Next", "Last", "Page 2", "Older posts"),
    *("Thanks", "Login", "Register", "Reply", "Search", "Delete", "Print", "Report", "Log out"),
)


class Content:
    def __init__(self, seed: int, traits: Traits, locate: Callable[[Board | Thread], str]) -> None:
        self.seed, self.traits, self._locate = seed, traits, locate
        self.now = traits.now
        self.writer = Writer(seed, traits, traits.now - timedelta(minutes=_HISTORY_MINUTES))
        self.prose = self.writer.prose
        rng = Random(f"{seed}/content")
        self.site_name = f"{self.prose.name(rng)} {self.prose.name(rng)}"
        self.forum_name = f"{self.site_name} {self.prose.language.labels['forum']}"
        self.categories = [self.prose.phrase(rng, 1, 2) + self.prose.name(rng).lower() for _ in range(2)]
        self._first_thread_id = rng.choice((1, 40, 1200, 58_000))
        self._first_post_id = self._first_thread_id * 7
        self.boards = self._make_boards(rng)
        self._place_threads(rng)
        self._time_threads(rng)
        self._choose_special_threads(rng)
        self._changed: dict[int, Thread] = {}
        self._added_posts: dict[int, int] = {}
        self._added_slugs: dict[str, int] = {}
        self.forwards: list[tuple[Thread, Board | Thread]] = []  # where the addresses of gone threads lead
        self._generated = lru_cache(maxsize=2 * LARGE)(self._generate)
        self._post_counts: dict[Board, int] = {}
        self.unlisted = self._hide_threads()
        self._odd_titles = self._choose_odd_titles()

    def _make_boards(self, rng: Random) -> list[Board]:
        traits, boards = self.traits, []
        count = traits.boards + traits.lone_board + traits.empty_board
        names = rng.sample(self.prose.language.boards, len(self.prose.language.boards))
        names += [f"{self.prose.name(rng)} {self.prose.name(rng)}" for _ in range(count - len(names))]
        if traits.structure == "single":
            names = [self.forum_name]
        for place, (name, board_id) in enumerate(zip(names, rng.sample(range(1, 4 * count), count), strict=False)):
            on_topic = bool(traits.topic_words) and place in traits.topic_boards
            is_child = traits.structure == "nested" and place % 4 in (1, 3)
            parent = boards[1 if place == 3 and rng.random() < 0.5 else place - 1] if is_child else None
            description = self.prose.sentence(rng, traits.topic_words[0] if on_topic else "")
            category = place * 2 // count if traits.structure == "categories" else None
            boards.append(Board(board_id, name, slugify(name), description, parent, category, on_topic, self._locate))
        return boards

    def _place_threads(self, rng: Random) -> None:
        traits, total = self.traits, self.traits.threads
        busy = range(min(traits.boards, len(self.boards)))
        self._board_of = array("H", rng.choices(busy, [1 / (place + 1) for place in busy], k=total))
        for number, place in zip(rng.sample(range(total), min(total, len(busy) + 1)), [*busy, len(busy)], strict=False):
            if place in busy or traits.lone_board:
                self._board_of[number] = place
        self._reshape_boards()
        # Geometric, with the mean asked for: many threads go unanswered and a few run long.
        lengths = range(1, int(traits.mean_posts * 15) + 1)
        weights = [(1 - 1 / traits.mean_posts) ** (length - 1) for length in lengths]
        self.sizes = array("I", rng.choices(lengths, weights, k=total))
        page = traits.posts_per_page if traits.message_pages == "none" else 3  # whose pages hold one post, or all
        certain = (rng.randint(3 * page + 1, 7 * page), 1, rng.randint(page + 1, 3 * page))
        for number, size in zip(rng.sample(range(total), min(total, len(certain))), certain, strict=False):
            self.sizes[number] = size
        self._posts_before = array("I", accumulate(self.sizes, initial=0))

    def _reshape_boards(self) -> None:
        """Give the first board all but a few threads, where a trait asks for that."""
        traits, others = self.traits, range(1, min(self.traits.boards, len(self.boards)))
        if others and (traits.long_board or traits.one_row == "boards"):
            count = min(traits.threads - 1, BESIDE_LONG_BOARD if traits.long_board else len(others))
            self._board_of = array("H", [0] * traits.threads)
            for turn, number in enumerate(Random(f"{self.seed}/shape").sample(range(traits.threads), count)):
                self._board_of[number] = others[turn % len(others)]

    def _hide_threads(self) -> set[int]:
        if not self.traits.unlisted:
            return set()
        special = {self.announcement, self.moved, *(n for numbers in self.stickies.values() for n in numbers)}
        candidates = [n for numbers in self.listed.values() for n in numbers[1:] if n not in special]
        hidden = Random(f"{self.seed}/unlisted").sample(candidates, min(self.traits.unlisted, len(candidates)))
        for number in hidden:
            self.listed[self.boards[self._board_of[number]]].remove(number)
        return set(hidden)

    def _choose_odd_titles(self) -> dict[int, tuple[str, str]]:
        """Titles and slugs for two threads in five."""
        if not self.traits.odd_titles:
            return {}
        rng, count = Random(f"{self.seed}/titles"), min(len(_ODD_TITLES), self.traits.threads * 2 // 5)
        chosen = {}
        for number, title in zip(
            rng.sample(range(self.traits.threads), count), rng.sample(_ODD_TITLES, count), strict=True
        ):
            # In this scheme a final number would read as a page's.
            slug = slugify(title) + "-a" * (self.traits.urls == "html" and title[-1].isdigit())
            chosen[number], self._added_slugs[slug] = (title, slug), number
        return chosen

    def _time_threads(self, rng: Random) -> None:
        """Ages are in minutes. Recent times are busier, so that "today" and "3 hours ago" occur."""
        total = self.traits.threads
        self._first_age, self._last_age = array("I"), array("I")
        for number, size in enumerate(self.sizes):
            first = int(_HISTORY_MINUTES * ((total - number - rng.random()) / total) ** 2.5) + 2 * size + 5
            lasts = min((first - size - 2) * rng.random(), size * 9000 * rng.random())
            self._first_age.append(first)
            self._last_age.append(first - int(lasts) - size if size > 1 else first)
        self.activity = array("I", sorted(range(total), key=self._last_age.__getitem__))  # latest first
        self.listed = {board: array("I") for board in self.boards}
        for number in self.activity:
            self.listed[self.boards[self._board_of[number]]].append(number)

    def _choose_special_threads(self, rng: Random) -> None:
        traits, first_board = self.traits, self.listed[self.boards[0]]
        self.stickies = {
            board: [min(numbers)] if traits.stickies != "none" and len(numbers) > 2 else []
            for board, numbers in self.listed.items()
        }
        self.announcement = min(first_board) if traits.announcement and first_board else None
        self.moved = max(first_board) if traits.moved and first_board else None
        elsewhere = [
            n for board in self.boards if traits.topic_words and not board.on_topic for n in self.listed[board]
        ]
        self._strays = set(rng.sample(elsewhere, min(traits.strays, len(elsewhere))))

    def _generate(self, number: int) -> Thread:
        rng = Random(f"{self.seed}/thread/{number}")
        board = self.boards[self._board_of[number]]
        on_topic = board.on_topic or number in self._strays
        words = self.prose.title_words(rng, number)
        if on_topic and rng.random() < 0.7:
            words.insert(rng.randint(0, len(words) - 2), self.prose.set_off(rng.choice(self.traits.topic_words)))
        first, last, size = self._first_age[number], self._last_age[number], self.sizes[number]
        ages = [first, *sorted(rng.sample(range(last + 1, first), max(0, size - 2)), reverse=True), last][:size]
        posts: list[Post] = []
        for serial, age in enumerate(ages, self._posts_before[number]):
            post_id = self._first_post_id + serial * ID_STRIDE + rng.randrange(ID_STRIDE)
            posts.append(self.writer.post(rng, post_id, self.traits.now - timedelta(minutes=age), posts, on_topic))
        title = self.prose.join(words) + rng.choice(("", "", "", self.prose.language.stops[-2]))
        sticky, slug = number in self.stickies[board], slugify(" ".join(words))
        title, slug = self._odd_titles.get(number, (title, slug))
        return Thread(number, self._thread_id(number), title, slug, board, posts, on_topic, sticky, self._locate)

    def _thread_id(self, number: int) -> int:
        return self._first_thread_id + number * ID_STRIDE + number * number // 7 % ID_STRIDE

    def thread(self, number: int) -> Thread:
        return self._changed.get(number) or self._generated(number)

    def _existing(self, number: int | None) -> Thread | None:
        exists = number is not None and 0 <= number < len(self.sizes) and self.sizes[number]
        return self.thread(number) if exists else None

    def thread_by_id(self, thread_id: int) -> Thread | None:
        thread = self._existing((thread_id - self._first_thread_id) // ID_STRIDE)
        return thread if thread and thread.id == thread_id else None

    def thread_by_slug(self, slug: str) -> Thread | None:
        thread = self._existing(self._added_slugs.get(slug, self.prose.number_in(slug)))
        return thread if thread and thread.slug == slug else None

    def thread_by_post(self, post_id: int) -> Thread | None:
        generated = bisect_right(self._posts_before, (post_id - self._first_post_id) // ID_STRIDE) - 1
        thread = self._existing(self._added_posts.get(post_id, generated))
        return thread if thread and any(post.id == post_id for post in thread.posts) else None

    def latest(self, count: int) -> list[Thread]:
        """The listed threads that were last written in."""
        numbers = (number for number in self.activity if number not in self.unlisted)
        return [self.thread(number) for number in islice(numbers, count)]

    def neighbour(self, thread: Thread, step: str) -> Thread:
        """The "previous" or "next" thread of its board, round and round. An unlisted thread is its own."""
        numbers = self.listed[thread.board]
        if thread.number in self.unlisted:
            return thread
        other = numbers[(numbers.index(thread.number) + (1 if step == "next" else -1)) % len(numbers)]
        return thread if other == thread.number else self.thread(other)

    def children(self, parent: Board | None) -> list[Board]:
        return [board for board in self.boards if board.parent is parent]

    def paged_threads(self, board: Board) -> Sequence[int]:
        """The threads that a board spreads over its pages; stickies stand above them."""
        numbers = self.listed[board][:]
        if self.traits.stickies != "twice":
            for sticky in self.stickies[board]:
                numbers.remove(sticky)
        return numbers

    def board_pages(self, board: Board) -> int:
        return max(1, -(-len(self.paged_threads(board)) // self.traits.threads_per_page))

    def thread_pages(self, number: int) -> int:
        return -(-self.sizes[number] // self.traits.posts_per_page)

    def post_count(self, board: Board) -> int:
        if board not in self._post_counts:
            self._post_counts[board] = sum(self.sizes[number] for number in self.listed[board])
        return self._post_counts[board]

    @cached_property
    def signers(self) -> set[Member]:
        """An unmarked signature is only fair where it is seen several times."""
        signers = {member for member in self.writer.members if member.signature}
        if self.traits.signatures != "unmarked" or self.traits.threads >= LARGE:
            return signers
        authors = [post.member for number in self.activity for post in self.thread(number).posts]
        return {member for member in signers if authors.count(member) >= 3}

    def without(self, boards: Collection[Board], numbers: Collection[int]) -> "Content":
        """What is left for a reader who may not see these boards, their sub-boards and these threads."""
        left = copy(self)
        left.boards = [board for board in self.boards if not any(step in boards for step in board.lineage)]
        hidden = {*numbers, *(n for n in self.activity if self.thread(n).board not in left.boards)}
        left.sizes = array("I", (0 if number in hidden else size for number, size in enumerate(self.sizes)))
        left.activity = array("I", (number for number in self.activity if number not in hidden))
        left.listed = {board: array("I", (n for n in self.listed[board] if n not in hidden)) for board in left.boards}
        left.stickies = {board: [n for n in self.stickies[board] if n not in hidden] for board in left.boards}
        left.announcement, left.moved = (None if n in hidden else n for n in (self.announcement, self.moved))
        left.signers, left._post_counts = self.signers, {}
        return left


class Threads(Sequence[Thread]):
    """The threads that exist, oldest first, each made when it is asked for."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self._numbers = array("I", sorted(content.activity))

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, place):
        if isinstance(place, slice):
            return [self._content.thread(number) for number in self._numbers[place]]
        return self._content.thread(self._numbers[place])
