"""Takes a generated forum through a random history of changes and bad days, and checks the store after each crawl."""

import os
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path
from random import Random
from zlib import crc32

from ontoforum.pages.document import letters
from ontoforum.store.database import URL_VARIABLE, Store
from ontoforum.store.forget.plan import carry_out, of_post
from ontoforum.store.reports.coverage import ledger_of
from tests.offline import crawl, stored_posts
from tests.synthetic import CHOICES, faults, generate_plain

# What the crawler reads without a mistake even in a tiny forum, so that a violation is the history's doing.
_TRAITS = {
    "urls": ("id", "query", "dotted", "slug-dot-id", "slug-then-id", "id-then-slug"),
    "numbering": ("from-one", "offset"),
    "markup": ("divs", "articles", "tables", "list"),
    "listing": ("table", "divs", "list"),
    "language": ("en", "en", "de", "fr", "es"),
    "counts": CHOICES["counts"],
    "date_markup": ("text", "time"),
    "past_end": ("missing", "repeat", "redirect", "empty"),
    "canonical": ("none", "link"),
    "threads": range(7, 11),
    "posts_per_page": (3, 3, 4),
    "pager": ("numbers", "numbers", "next"),
    "stickies": ("none", "none", "first-page", "every-page"),
    "dates": ("dmy", "ymd", "named"),
    "post_ids": (True, True, False),
}
RUNAWAY = 400  # requests; a crawl takes about 30
_CHANGES = (
    *("reply", "reply", "reply", "open", "edit", "delete post", "delete thread"),
    *("move", "merge", "split", "cross-post", "resize", "rename"),
)


def play(seed, folder):
    """The invariants that this seed's history violates, each as "Kind: example". An empty list is a pass."""
    return History(seed, folder).play()


def kind_of(violation):
    return violation.partition(":")[0]


class History:
    """`story` tells afterwards what happened, a line for each change and crawl."""

    def __init__(self, seed, folder):
        self._rng = rng = Random(f"{seed}/history")
        self._folder = Path(folder)
        traits = {name: rng.choice(values) for name, values in _TRAITS.items()}
        if traits["urls"] == "dotted":
            traits["numbering"] = "offset"
        if not traits["post_ids"]:
            traits["quotes"] = "none"
        if os.environ.get(URL_VARIABLE):  # Other histories may be in the same database.
            traits["origin"] = f"http://forum-{seed}-{crc32(bytes(self._folder))}.test"
        is_member = rng.random() < 0.3
        self.forum = generate_plain(seed, boards=2, mean_posts=2.0, no_account_links=is_member, **traits)
        self._private = [rng.choice(self.forum.boards), rng.choice(self.forum.threads)] if is_member else []
        self._ledger = _Ledger(self.forum)
        self._violations = {}
        self._has_posts = False
        self._excused = set()
        self._run = ""
        self.story, self.requests = [], []

    def play(self):
        with Store(self._folder / "kept", create=True) as self._store:
            self._play()
        return [f"{kind}: {example}" for kind, example in self._violations.items()]

    def _play(self):
        rng = self._rng
        self._crawl("first crawl", trouble=self._trouble() if rng.random() < 0.25 else None, moves=rng.random() < 0.5)
        for _ in range(rng.randint(2, 4)):
            if rng.random() < 0.2:
                self._forget()
            share = rng.choice((0.3, 0.6, 1)) if rng.random() < 0.2 else 0
            stale = share and faults.stale_pages(self.forum, faults.at_random(share, rng.random()))
            for change in rng.choices(_CHANGES, k=rng.randint(1, 4)):
                self._change(change)
            refresh = rng.choice(("new", "all"))
            trouble = ("stale pages", {"answer": stale}) if stale else self._trouble() if rng.random() < 0.6 else None
            self._crawl(f"refresh={refresh}", refresh, trouble, moves=rng.random() < 0.4)
        self._crawl("first healthy update")
        posts = self._crawl("second healthy update")
        if self.forum.traits.counts != "none":  # without counts, nothing but a refresh shows some changes
            self._note("A post is missing after two healthy updates", self._ledger.missing(posts))
        self._compare_with_fresh(self._crawl("healthy refresh=all", "all"))

    def _change(self, change):
        forum, rng = self.forum, self._rng
        thread, other = rng.sample(list(forum.threads), 2)
        long = rng.choice([thread for thread in forum.threads if len(thread.posts) > 1] or [None])
        elsewhere = next(board for board in forum.boards if board is not thread.board)
        can_lose_one, redirect = len(forum.threads) > 5, rng.random() < 0.5
        match change:
            case "open":
                subject = forum.add_thread(elsewhere).url
            case "edit" if editable := [n for n, post in enumerate(thread.posts, 1) if self._ledger.is_unique(post)]:
                position = rng.choice(editable)
                forum.edit_post(
                    thread, position, f"{thread.posts[position - 1].text}\n\nAdded in step {len(self.story)}."
                )
                subject = f"#{position} of {thread.url}"
            case "delete post" if long:
                forum.delete_post(long, position := rng.randint(2, len(long.posts)))
                subject = f"#{position} of {long.url}"
            case "delete thread" if can_lose_one:
                forum.delete_thread(thread, redirect=redirect)
                subject = f"{thread.url}, {redirect=}"
            case "move":
                forum.move_thread(thread, elsewhere)
                subject = thread.url
            case "merge" if can_lose_one:
                forum.merge_threads(thread, other, redirect=redirect)
                subject = f"{thread.url} into {other.url}, {redirect=}"
            case "split" if long:
                new = forum.split_thread(long, position := rng.randint(2, len(long.posts)))
                subject = f"{long.url} from #{position} on, as {new.url}"
            case "cross-post" if not self._ledger.is_forgotten(thread.posts[0]):
                subject = f"{thread.url} as {forum.cross_post(thread, elsewhere).url}"
            case "resize":
                forum.set_page_sizes(posts=rng.choice((3, 5, 6, 10)), threads=rng.choice((None, 3, 6)))
                subject = f"{forum.traits.posts_per_page} posts, {forum.traits.threads_per_page} threads"
            case "rename":
                member = thread.posts[0].member
                subject = f"{member.name} to {forum.rename_member(member, f'Renamed{len(self.story)}').name}"
            case _:
                for _ in range(replies := rng.choice((1, 1, 2, 5))):
                    forum.add_reply(thread)
                change, subject = "reply", f"{replies} to {thread.url}"
        self._ledger.record()
        self.story.append(f"{change} {subject}")

    def _forget(self):
        if posts := [it for it in self._posts() if self._ledger.has_one_like(it)]:
            post = self._rng.choice(sorted(posts, key=lambda it: it["text"]))
            with self._store.reading() as connection:
                erasure = of_post(connection, post["id"])
            carry_out(self._store, erasure)
            self._ledger.forget(post)
            self.story.append(f"forget #{post['position']} of {post['title']!r}")

    def _moving(self, answer):
        """An answer that also changes the forum, just before one to three of the first requests."""
        moments, asked = [self._rng.randint(2, 24) for _ in range(self._rng.randint(1, 3))], count(1)

        def answer_later(url):
            for _ in range(moments.count(number := next(asked))):
                self.story.append(f"  before request {number}, for {url}:")
                self._change(self._rng.choice(_CHANGES))
            return answer and answer(url)

        return answer_later

    def _trouble(self):
        """A name for what goes wrong, and the arguments of a crawl that make it so."""
        forum, rng = self.forum, self._rng
        seed, after, length = rng.randrange(10**6), rng.randrange(12), rng.choice((1, 3, 8, None))
        scopes = {
            "everywhere": faults.everywhere,
            "in threads": faults.of_kind("thread"),
            "in boards": faults.of_kind("index"),
            "here and there": faults.at_random(0.25, seed),
            f"for {length or 'all'} requests after {after}": faults.run_of(length, after=after),
        }
        where, pages = rng.choice(list(scopes.items()))
        # A login that never held cannot be told from a forum that has less to show.
        later = ["lost login"] * (3 if self._private and self._has_posts else 0)
        match rng.choice(["error", "error", "cut", "kill", *later]):
            case "error":
                style, language = rng.choice(faults.ERROR_STYLES), rng.choice((None, rng.choice(list(faults.NOTICES))))
                fault = faults.error_pages(forum, pages, style, language=language, seed=seed)
                return f"{style} errors {where}", {"answer": fault}
            case "cut":
                return f"cut pages {where}", {"answer": faults.cut_pages(forum, pages, seed=seed)}
            case "lost login":
                after, wall = rng.choice((0, 0, after)), rng.choice((None, None, 200, 403))
                fault = faults.lost_login(forum, self._private, faults.run_of(None, after=after), wall=wall)
                return f"a login lost after {after} requests, {wall=}", {"answer": fault}
        step = rng.randint(1, 60)
        return f"a kill at step {step}", {"kill_at": step}

    def _crawl(self, name, refresh="new", trouble=None, moves=False):
        """Crawl, check what must hold after any run, and return the stored posts."""
        description, arguments = trouble or ("", {})
        self.story.append(f"{name} with {description}" if trouble else name)
        self._run, is_stale = self.story[-1], description == "stale pages"
        ledger, before = self._ledger, self._ledger.live()
        arguments |= {"answer": self._moving(arguments.get("answer"))} if moves else {}
        guest = faults.lost_login(self.forum, self._private) if self._private else None
        coverage = None
        try:
            crawled = crawl(self.forum, self._store, guest=guest, refresh=refresh, limit=RUNAWAY, **arguments)
            self._note("A crawl does not end", crawled.asked[RUNAWAY - 1 :])
            self.requests.append(crawled.asked)
            coverage = next((it.coverage for it in crawled.reports if it.outcome == "finished"), None)
        except Exception as error:  # One crash must not end a sweep of many histories.
            self._note("A crawl raised an exception", [repr(error)])
        posts = self._posts()
        self._has_posts = bool(posts)
        deleted, doubled = ledger.wrongly_deleted(posts), ledger.doubled(posts)
        # No reading sees through a cache that stays stale. Without numbers, a stale or failed page hides a move, and a
        # post that is pushed onto the next page looks like one that was sent twice.
        self._excused.update(deleted if is_stale else ())
        self._excused.update(doubled if (trouble or moves) and not self.forum.traits.post_ids else ())
        self._note("A live post is marked deleted", [ledger.place(it) for it in deleted if it not in self._excused])
        self._note("A post is stored twice", [ledger.place(it) for it in doubled if it not in self._excused])
        self._note("A stored post has words that no post had", ledger.invented(posts))
        self._note("A forgotten post is stored", ledger.remembered(posts))
        if self.forum.traits.post_ids:
            self._note("A post has a new id", ledger.renamed(posts))
        if coverage:
            is_seen = (
                refresh == "all" or self.forum.traits.counts != "none"
            )  # a split changes no row that has no counts
            self._note(
                "The account does not add up", self._wrong_sums(coverage, posts, is_seen and not (trouble or moves))
            )
        if coverage and coverage["verdict"] == "complete" and not is_stale:
            self._note("A crawl is called complete, and lacks a post from before it", ledger.missing(posts, before))
        return posts

    def _wrong_sums(self, coverage, posts, is_true):
        """The boards' figures add up to the forum's. A forum that stood still and is held whole lists just as much."""
        with self._store.reading() as connection:
            ledger = ledger_of(connection, posts[0]["forum_id"]) if posts else None
        sums = {"held": (coverage["posts_held"], sum(post["status"] == "live" for post in posts))}
        if ledger:
            sums["listed in boards"] = (coverage["posts_listed"], sum(it.posts.listed for it in ledger.boards))
        if is_true and coverage["verdict"] == "complete":
            sums["listed"] = (coverage["posts_listed"], sum(len(it.posts) for it in self.forum.threads))
            sums["threads"] = (coverage["threads_listed"], len(list(self.forum.threads)))
        return [f"{name}: {told} for {true}" for name, (told, true) in sums.items() if told != true]

    def _posts(self):
        return [post for post in stored_posts(self._store) if post["forum"].startswith(self.forum.origin)]

    def _compare_with_fresh(self, posts):
        with Store(self._folder / "fresh", create=True, url="") as store:
            crawl(self.forum, store)
            fresh = stored_posts(store)
        posts, fresh = map(self._ledger.without_forgotten, (posts, fresh))
        kept, fresh = (
            Counter((it["title"], it["position"], it["author"], it["text"]) for it in side if it["status"] == "live")
            for side in (posts, fresh)
        )
        differences = [
            f"only the {side} store has #{position} of {title!r} by {author}"
            for side, rows in (("kept", kept - fresh), ("fresh", fresh - kept))
            for title, position, author, _ in rows
        ]
        self._note("The refreshed store differs from a fresh crawl's", differences)

    def _note(self, kind, examples):
        if examples:
            self._violations.setdefault(kind, f"{examples[0]} ({len(examples)} after {self._run}).")


class _Ledger:
    """Every post that the forum ever had, known by its words, so that no check leans on the crawler's own ids.

    Posts with the same words are counted together, and an edited post goes by its first words.
    """

    def __init__(self, forum):
        self._forum = forum
        self._key_of_post, self._key_of_words, self._ids, self._places = {}, {}, defaultdict(set), {}
        self._forgotten, self._stored_ids = set(), defaultdict(set)
        self.record()

    def record(self):
        self._live = Counter()
        for thread in self._forum.threads:
            for position, post in enumerate(thread.posts, 1):
                words = letters(post.text)
                key = self._key_of_post.setdefault(post.id, self._key_of_words.get(words, words))
                self._key_of_words[words] = key
                self._ids[key].add(post.id)
                self._live[key] += 1
                self._places[key] = f"#{position} of {thread.url}"

    def is_unique(self, post):
        return len(self._ids[self._key_of_post[post.id]]) == 1

    def place(self, key):
        return self._places[key]

    def live(self):
        return Counter({key: times for key, times in self._live.items() if key not in self._forgotten})

    def _key(self, stored):
        return self._key_of_words.get(letters(stored["text"]))

    def _count(self, posts, status):
        return Counter(self._key(post) for post in posts if post["status"] == status)

    def has_one_like(self, stored):
        return len(self._ids.get(self._key(stored), ())) == 1

    def forget(self, stored):
        self._forgotten.add(self._key(stored))

    def is_forgotten(self, post):
        return self._key_of_post[post.id] in self._forgotten

    def remembered(self, posts):
        """Someone may later write the very words of a forgotten "+1", and that post is stored."""
        held = Counter(map(self._key, posts))
        return [self._places[key] for key in self._forgotten if held[key] >= len(self._ids[key])]

    def without_forgotten(self, posts):
        return [post for post in posts if self._key(post) not in self._forgotten]

    def missing(self, posts, among=None):
        wanted = self.live() & (self.live() if among is None else among)
        return [self._places[key] for key in wanted - self._count(posts, "live")]

    def wrongly_deleted(self, posts):
        """A deleted row is no fault while the post has a live one too, as it may have after a merge."""
        deleted, lacking = self._count(posts, "deleted"), self.live() - self._count(posts, "live")
        return [key for key in lacking if deleted[key] > len(self._ids[key]) - self._live[key]]

    def doubled(self, posts):
        held = self._count(posts, "live")
        return [key for key, ids in self._ids.items() if held[key] > len(ids)]

    def renamed(self, posts):
        """Those that have had more ids in the store, over all runs, than there were such posts."""
        for post in posts:
            self._stored_ids[self._key(post)].add(post["id"])
        return [self._places[key] for key, ids in self._ids.items() if len(self._stored_ids[key]) > len(ids)]

    def invented(self, posts):
        live = (post for post in posts if post["status"] == "live")
        return [f"{it['text'][-40:]!r} at {it['url']}" for it in live if letters(it["text"]) not in self._key_of_words]
