"""The data behind static/search.js. It is in scripts, since a page that is opened from a disk may load nothing else.

A shard of words maps each to its posts: for each, the gap since the last post's number, times 8, plus a weight.
Words are sharded by their first two characters, so that one shard has all that start like a query's word. Where one
character is a word, the first decides alone.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from ontoforum.exports.archival.scratch import DiskMap
from ontoforum.query.tokens import is_ngram, rules_for_scripts, words_of

POSTS_A_SHARD = 100
POSTS_IN_MEMORY = 2000
MOST_WORD_SHARDS = 1024


class SearchIndex:
    """Takes posts one by one, and writes the folder "search"."""

    def __init__(self, folder: Path, post_count: int, postings: DiskMap) -> None:
        self._folder = folder / "search"
        self._folder.mkdir()
        self._shards = min(post_count // 200 + 1, MOST_WORD_SHARDS)
        self._postings = postings
        self._recent: defaultdict[str, list[int]] = defaultdict(list)
        self._posts: list[list[str | int]] = []
        self._count = 0

    def add(self, post: Mapping[str, Any], path: str) -> None:
        title, author = post["title"] or "", post["author"] or ""
        is_opening = post["position"] == 1
        times = Counter(words_of(post["text"]) + words_of(title) * 3 * is_opening)
        for word, count in times.items():
            self._recent[word].append(8 * self._count + min(1 + round(2 * math.log2(count)), 7))
        self._posts.append([path, title, author, (post["date"] or "")[:10], post["text"], int(is_opening)])
        self._count += 1
        if not self._count % POSTS_A_SHARD:
            self._write_posts()
        if not self._count % POSTS_IN_MEMORY:
            self._spill()

    def finish(self) -> None:
        self._write_posts()
        self._spill()
        for shard in range(self._shards):
            parts = groupby(self._postings.items(f"{shard} "), lambda item: item[0].split(" ")[1])
            self._write(f"words-{shard}", {word: _gaps([it for _, part in run for it in part]) for word, run in parts})
        sizes = {"posts": self._count, "postsAShard": POSTS_A_SHARD, "wordShards": self._shards}
        self._write("settings", sizes | {"rules": rules_for_scripts()})

    def _spill(self) -> None:
        for word, postings in self._recent.items():
            shard = (
                sum(ord(it) * factor for it, factor in zip(word[: 2 - is_ngram(word)], (31, 1), strict=False))
                % self._shards
            )
            self._postings.add(f"{shard} {word} {self._count:012}", postings)
        self._recent.clear()

    def _write_posts(self) -> None:
        if self._posts:
            self._write(f"posts-{(self._count - 1) // POSTS_A_SHARD}", self._posts)
            self._posts.clear()

    def _write(self, name: str, data: Any) -> None:
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
        script = f"\ufeffsearchData({json.dumps(name)},{text});\n"  # the mark beats a server's idea of the encoding
        (self._folder / f"{name}.js").write_bytes(script.encode(errors="backslashreplace"))


def _gaps(postings: list[int]) -> list[int]:
    return [posting - before // 8 * 8 for before, posting in zip([0, *postings], postings, strict=False)]
