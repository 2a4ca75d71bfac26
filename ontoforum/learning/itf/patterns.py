"""A forum's ITF patterns: which URLs are indexes, threads and page flips, and which of them are the same page."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Literal

from ontoforum.learning.itf.generalise import escape, generalise, generalise_flip
from ontoforum.urls.normalize import SCRIPT, address, host_of, locator, skeleton, split_locator

Role = Literal["index", "thread"]
ROLES: tuple[Role, ...] = ("index", "thread")
EXAMPLES_KEPT = 8
LONGEST_URL = 2083
SPELLED_NUMBERS = re.compile(r"\d+")
OPTIONAL_SLUG = re.compile(r"\(\?:[^()]*\)\?")
NAMED_WORD = re.compile(r"[?&;](\w+)=([a-z_]+)(?=[&;]|$)")
WORDS = re.compile(r"(?<!\\)[a-z]{1,20}")  # those that a regex spells out


@dataclass(slots=True)
class Rule:
    """One regex, with the locators that it was made from."""

    regex: str
    examples: list[str]
    compiled: re.Pattern[str] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        self.compiled = re.compile(self.regex)

    def match(self, text: str) -> re.Match[str] | None:
        return self.compiled.fullmatch(text) if len(text) <= LONGEST_URL else None

    @property
    def looseness(self) -> tuple[int, int]:
        """How many of its parts match any words, and how many any number. A slug beside an id is no such part."""
        return OPTIONAL_SLUG.sub("", self.regex).count("[^"), self.regex.count(r"\d+")

    @property
    def is_vague(self) -> bool:
        """Without an id, a regex may match pages of all sorts, so a link's place has to vouch for it too."""
        return "id" not in self.compiled.groupindex


class Patterns:
    """Matches URLs against a forum's rules, gives them their keys, and learns new rules."""

    def __init__(self, entry: str) -> None:
        self.entry = entry
        self.host = host_of(entry)
        self.pages: dict[Role, list[Rule]] = {role: [] for role in ROLES}
        self.flips: dict[Role, list[Rule]] = {role: [] for role in ROLES}
        self.views: list[Rule] = []  # of whole threads, where each message has a page too
        self._board_slugs: set[str] = set()

    def restart(self, rules: dict[Role, list[Rule]]) -> None:
        """Have only these rules for boards and threads, and no trace of the others."""
        self.pages.update(rules)
        self._board_slugs.clear()

    def note_boards(self, urls: Iterable[str]) -> None:
        """A board's slug in other URLs is not part of their pattern, however few other boards have shown so far."""
        for url in urls:
            values = [value for value in split_locator(locator(url))[1] if value and not value.isdecimal()]
            fixed = "".join(rule.regex for rule in self.pages["index"])
            if (
                values
                and not SCRIPT.fullmatch(values[-1])
                and "?" not in locator(url)
                and escape(values[-1]) not in fixed
            ):
                self._board_slugs.add(values[-1])

    def rule_for(self, url: str, role: Role) -> Rule | None:
        return self._first(self.pages[role], url) or (self._first(self.views, url) if role == "thread" else None)

    def role_of(self, url: str) -> Role | None:
        """The role whose patterns the URL matches. If both do, the more exact pattern decides."""
        rules = {role: rule for role in ROLES if (rule := self.rule_for(url, role))}
        if len(rules) < 2:
            return next(iter(rules), None)
        return min(rules, key=lambda role: (*rules[role].looseness, role == "index"))

    def role_of_most(self, urls: Collection[str]) -> Role | None:
        """The role that at least half of the URLs have."""
        votes = Counter(filter(None, map(self.role_of, urls))).most_common(1)
        return next((role for role, count in votes if 2 * count >= len(urls)), None)

    def is_view(self, url: str) -> bool:
        return self._first(self.views, url) is not None

    def rule_from(self, urls: Iterable[str]) -> Rule:
        return self._rule(list(map(locator, urls)))

    def is_flip(self, url: str, role: Role) -> bool:
        return self._first(self.flips[role], url) is not None

    def is_first_page(self, url: str, role: Role) -> bool:
        """A first page may match a pager's rule too, where its own rule spells out a page number, as in topic=7.0."""
        rule, flip = self.rule_for(url, role), self._first(self.flips[role], url)
        if rule is None or self.role_of(url) != role:
            return False
        return flip is None or len(SPELLED_NUMBERS.findall(rule.regex)) > len(SPELLED_NUMBERS.findall(flip.regex))

    def allows(self, url: str) -> bool:
        """Whether the URL is the entry or matches any pattern."""
        known = any(self.rule_for(url, role) or self.is_flip(url, role) for role in ROLES)
        return known or address(url) == address(self.entry)

    def id_in(self, url: str, role: Role) -> str | None:
        rule = self.rule_for(url, role)
        found = rule.match(locator(url)) if rule and not rule.is_vague else None
        return (found["id"] or None) if found else None

    def board_within(self, url: str) -> str | None:
        """A name for the board whose URL this is, or would be without its further parameters."""
        path, _, query = locator(url).partition("?")
        for rule in sorted(self.pages["index"], key=lambda it: not it.match(locator(url))):
            kept = [field for field in query.split("&") if f"{field.partition('=')[0]}=" in rule.regex]
            if not rule.is_vague and (found := rule.match(f"{path}?{'&'.join(kept)}" if kept else path)):
                return f"{rule.regex} {found['id']}"
        return None

    def board_named_in(self, url: str) -> str | None:
        """The key of the board whose id a thread's URL has, under the name that it has in the board's own."""
        fields = dict(it.partition("=")[::2] for it in locator(url).partition("?")[2].split("&"))
        for rule in self.pages["index"]:
            name = re.search(r"(\w+)=\(\?P<id>", rule.regex)
            if name and (number := fields.get(name[1])) and number != self.id_in(url, "thread"):
                return self._board_key(rule, number)
        return None

    def key(self, url: str, role: Role) -> str:
        """What all spellings of a board's or thread's URL have in common."""
        number = self.id_in(url, role)
        if number is None:
            return address(url).removeprefix(self.host).rstrip("/") or "/"
        rule = self.rule_for(url, role)
        return number if role == "thread" or rule is None else self._board_key(rule, number)

    def _board_key(self, rule: Rule, number: str) -> str:
        """Categories and boards may be numbered apart."""
        path, _, query = rule.regex.partition("(?P<id>")[0].removeprefix(self._folder).partition("\\?")
        words = [*WORDS.findall(query)[-1:], *WORDS.findall(path), ""]  # one script may serve both
        return f"{words[0]}:{number}"

    def learn(self, role: Role, urls: Iterable[str], foreign: Collection[str] = ()) -> None:
        """Widen a rule, or add one, so that these URLs match. No rule is widened to take in a `foreign` URL."""
        rules, others = self.pages[role], list(map(locator, foreign))
        for texts in (part for some in _grouped(map(locator, urls), skeleton) for part in self._apart(some, others)):
            shape = skeleton(texts[0])
            kin = [rule for rule in rules if rule.examples and skeleton(rule.examples[0]) == shape]
            for rule in kin:
                merged = self._rule([*rule.examples, *texts])
                if self._can_merge(rule, merged, self._rule(texts), role, others):
                    rules[rules.index(rule)] = merged
                    break
            else:
                rules.append(self._rule(texts))

    def flip_rule(self, url: str, owner: str, role: Role) -> Rule:
        """The rule that a URL suggests, if it does flip the pages of the owner's board or thread."""
        rule = self.rule_for(owner, role)
        values = split_locator(locator(owner))[1]
        fixed = re.split(r"/|\\\?|[&;,=]", rule.regex) if rule else []
        varying = [value for value in values if rule and escape(value) not in fixed and not SCRIPT.fullmatch(value)]
        has_slug = rule is None or "[^" in rule.regex
        return Rule(generalise_flip(locator(url), varying, locator(self.entry), has_slug), [locator(url)])

    def learn_flip(self, rule: Rule, role: Role) -> None:
        narrower = [old for old in self.flips[role] if old.examples and all(map(rule.match, old.examples))]
        self.flips[role] = [old for old in self.flips[role] if old not in narrower] + [rule]

    @property
    def _folder(self) -> str:
        return escape(locator(self.entry).partition("?")[0].rpartition("/")[0])

    def _first(self, rules: list[Rule], url: str) -> Rule | None:
        if not rules or host_of(url) != self.host:
            return None
        text = locator(url)
        return next((rule for rule in rules if rule.match(text)), None)

    def _rule(self, texts: list[str]) -> Rule:
        """Of the examples, keep those without which the regex would come out differently, and a few more."""
        texts = list(dict.fromkeys(texts))
        entry, slugs = locator(self.entry), self._board_slugs
        regex = generalise(texts, entry, slugs)
        kept = texts[:3]
        for text in texts[3:]:
            if len(kept) < 4 * EXAMPLES_KEPT and generalise(kept, entry, slugs) != regex:
                kept.append(text)
        return Rule(regex, kept if generalise(kept, entry, slugs) == regex else texts)

    def _apart(self, texts: list[str], foreign: list[str]) -> list[list[str]]:
        """The locators by their wording, if one rule for all would match foreign ones and those for each would not."""
        parts, whole = _grouped(texts, lambda text: SPELLED_NUMBERS.sub("#", text)), self._rule(texts)
        taken = list(filter(whole.match, foreign)) if 1 < len(parts) < len(texts) else []
        return parts if taken and not any(self._rule(it).match(text) for it in parts for text in taken) else [texts]

    def _can_merge(self, old: Rule, merged: Rule, new: Rule, role: Role, foreign: Collection[str]) -> bool:
        """A wider rule must not lose an id that both halves have, nor reach into the other role."""
        if merged.is_vague and not old.is_vague and not new.is_vague:
            return False
        if not merged.is_vague and _names_another_view(old.examples, new.examples):
            return False
        is_below_a_slug = (
            "[^" in old.regex.partition("(?P<id>")[0].rpartition("/")[0]
            or "-" in old.examples[0].rpartition("/")[0].rpartition("/")[0]
        )
        if (
            _sections_differ(old.examples[0], new.examples[0])
            and role == "index"
            and not merged.is_vague
            and not is_below_a_slug
        ):
            return False
        others = [text for other in ROLES if other != role for rule in self.pages[other] for text in rule.examples]
        others += foreign
        return not any(merged.match(text) and not (old.match(text) or new.match(text)) for text in others)


def _grouped(texts: Iterable[str], key: Callable[[str], str]) -> list[list[str]]:
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for text in texts:
        groups[key(text)].append(text)
    return list(groups.values())


def _sections_differ(left: str, right: str) -> bool:
    """As /category/1 and /forum/1 do: a plain word just before the last value."""
    words = [[value for value in split_locator(text)[1] if value][-2:-1] for text in (left, right)]
    return words[0] != words[1] and all(re.fullmatch(r"[a-z]+(\.php)?", "".join(word)) for word in words)


def _names_another_view(old: list[str], new: list[str]) -> bool:
    """As mode=who does beside mode=list: a parameter has one plain word in several examples, and now has another."""
    before, after = ([set(NAMED_WORD.findall(text)) for text in texts] for texts in (old, new))
    constant = dict(set.intersection(*before)) if len(old) > 1 else {}
    return any(constant.get(name, word) != word for name, word in set.intersection(*after))
