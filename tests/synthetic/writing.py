"""Invents members and what they write."""

from datetime import datetime, timedelta
from html import escape
from itertools import accumulate
from random import Random

from tests.synthetic.model import Block, Member, Post, Quote
from tests.synthetic.prose import MARKER, MARKER_SHARE, prose_in, slugify
from tests.synthetic.traits import Traits

_SHORT_SHARE = 0.08
_HANDLE_STYLES = ("{a}", "{a}", "{a}{n}", "{a}_{b}", "{a} {b}", "{low}{n}", "{low}")


def paragraphs(text: str) -> list[Block | Quote]:
    return [Block("paragraph", paragraph) for paragraph in text.split("\n\n")]


class Writer:
    def __init__(self, seed: int, traits: Traits, founded: datetime) -> None:
        self.traits = traits
        self.prose = prose_in(traits.language)
        rng = Random(f"{seed}/members")
        count = min(2000, 10 + traits.threads // 4)
        members = (self._member(rng, place, founded) for place in range(count))
        self.members = list({member.slug: member for member in members}.values())
        self._activity = list(accumulate(1 / (place + 2) for place in range(len(self.members))))

    def _member(self, rng: Random, place: int, founded: datetime) -> Member:
        names = self.prose if rng.random() < 0.4 else prose_in("en")
        first, second = names.name(rng), names.name(rng)
        name = rng.choice(_HANDLE_STYLES).format(a=first, b=second, low=first.lower(), n=rng.randint(2, 99))
        return Member(
            id=2 + 3 * place + rng.randrange(3),
            name=name,
            slug=slugify(name),
            joined=founded - timedelta(days=rng.uniform(1, 2500)),
            location=self.prose.name(rng) if rng.random() < 0.6 else "",
            post_count=rng.randint(40, 4000),
            signature=self.prose.sentence(rng) if place % 3 != 2 else "",
        )

    def post(self, rng: Random, post_id: int, date: datetime, earlier: list[Post], on_topic: bool) -> Post:
        member: Member | None = rng.choices(self.members, cum_weights=self._activity)[0]
        if self.traits.guests and rng.random() < 0.12:
            member = None
        author = member.name if member else self.prose.name(rng)
        post = Post(post_id, author, member, date, self._own_words(rng, not earlier, on_topic))
        if earlier and self.traits.quotes != "none" and rng.random() < 0.3:
            post.parts.insert(0, self._quote(rng, earlier))
            if len(post.parts) > 2 and rng.random() < 0.3:
                post.parts.insert(2, self._quote(rng, earlier))
        if self.traits.edit_notes and rng.random() < 0.15:
            post.edited = min(self.traits.now, date + timedelta(hours=rng.uniform(0.1, 200)))
        if self.traits.message_pages != "none":
            post.reply_to = rng.choice([earlier[0], *earlier[-2:]]).id if earlier else None
        elif self.traits.markup == "nested":
            post.reply_to = self._answered(rng, earlier)
        return post

    def _own_words(self, rng: Random, is_opening: bool, on_topic: bool) -> list[Block | Quote]:
        has_marker = rng.random() < MARKER_SHARE
        if not is_opening and not has_marker and rng.random() < _SHORT_SHARE:
            return paragraphs(rng.choice(self.prose.language.short_posts))
        parts: list[Block | Quote] = [self._paragraph(rng) for _ in range(rng.choice((1, 1, 1, 2, 2, 3)) + is_opening)]
        extra = rng.random()
        if extra < 0.08:
            parts.insert(1, Block("list", "\n".join(self.prose.phrase(rng, 2, 8) for _ in range(rng.randint(2, 5)))))
        elif extra < 0.13:
            name, limit = slugify(prose_in("en").name(rng)), rng.randint(2, 900)
            parts.insert(1, Block("code", f"if {name} < {limit}:\n    {name} += 1\nprint({name})"))
        planted = [MARKER] * has_marker
        if on_topic and (is_opening or rng.random() < 0.7):
            planted += rng.choices(self.traits.topic_words, k=rng.randint(1, 2) + is_opening)
        if planted:
            parts += paragraphs(self.prose.language.space.join(self.prose.sentence(rng, word) for word in planted))
        return parts

    def _paragraph(self, rng: Random) -> Block:
        text, space, style = self.prose.sentences(rng), self.prose.language.space, rng.random()
        if style > 0.2:
            return Block("paragraph", text)
        words = self.prose.sentence(rng)
        if style < 0.1:
            address = f"https://elsewhere.example/{rng.randrange(10**5)}"
            words = address if style < 0.04 else words
            marked = f'<a href="{address}" rel="nofollow">{escape(words)}</a>'
        else:
            marked = "<{0}>{1}</{0}>".format(rng.choice(("b", "em", "strong")), escape(words))
        return Block("paragraph", f"{text}{space}{words}", f"{escape(text)}{space}{marked}")

    def _quote(self, rng: Random, earlier: list[Post]) -> Quote:
        source = rng.choice(earlier[-4:])
        text = source.text.split("\n\n")[0]
        if rng.random() < 0.12:
            return Quote(None, text)
        inner = source.quotes[0] if source.quotes and rng.random() < 0.6 else None
        return Quote(source.author, text, inner and Quote(inner.author, inner.text), source.id)

    def _answered(self, rng: Random, earlier: list[Post]) -> int | None:
        """The last post or one of its ancestors, so that the tree reads in the order of writing."""
        ancestors: list[int] = []
        wanted = earlier[-1].id if earlier else None
        # A branch never crosses a page break, where a reader could not see what a reply answers.
        for post in reversed(earlier[max(1, len(earlier) - len(earlier) % self.traits.posts_per_page) :]):
            if post.id == wanted:
                ancestors.append(post.id)
                wanted = post.reply_to
        return rng.choice([None, *ancestors[:1], *ancestors])
