"""How much a thread reads like the forum's relevant threads, in whatever words this forum has for the topic."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from statistics import fmean, median

from ontoforum.text.tokens import word_starts

CHARACTERS_READ = 3000
TITLE_REPEATS = 3
LEAST_CONTRAST = 0.02  # between cosines. Examples that share less than this have no words of their own.
DEVIATIONS_BY_CHANCE = 3  # nor have those that stand out less than so many standard deviations from the others

Vector = dict[str, float]


def words_of(title: str, text: str) -> Counter[str]:
    return Counter(word_starts(title) * TITLE_REPEATS + word_starts(text[:CHARACTERS_READ]))


class Likeness:
    """Rocchio's classifier on tf-idf vectors: about 1 for a typical relevant thread, and 0 for a typical other one."""

    def __init__(self, threads: Mapping[str, Counter[str]]) -> None:
        holders = Counter(word for words in threads.values() for word in words)
        self._rarity = {word: math.log(len(threads) / count) for word, count in holders.items() if count > 1}
        self._vectors = {name: self._vector(words) for name, words in threads.items()}
        self.learn((), ())

    def learn(self, relevant: Collection[str], others: Collection[str]) -> None:
        """Take these of the threads as the examples of each kind."""
        self._kinds = [(set(names), self._summed(names)) for names in (relevant, others)]
        usual = fmean(self._contrast(name, self._vectors[name]) for name in relevant) if relevant else 0.0
        # By medians, since some of the others are relevant after all.
        contrasts = [self._contrast(name, self._vectors[name]) for name in others] or [0.0]
        centre = median(contrasts)
        deviation = 1.48 * median(abs(contrast - centre) for contrast in contrasts)
        self._zero = max(centre, 0.0)  # any text is nearer to the examples if those are longer than the others
        self._unit = max(usual - self._zero, LEAST_CONTRAST, DEVIATIONS_BY_CHANCE * deviation)

    def of_example(self, name: str) -> float:
        return (self._contrast(name, self._vectors[name]) - self._zero) / self._unit

    def of_words(self, words: Counter[str]) -> float:
        return (self._contrast("", self._vector(words)) - self._zero) / self._unit

    def _contrast(self, name: str, vector: Vector) -> float:
        """The mean cosine with the relevant examples less that with the others. No thread is its own evidence."""
        means = []
        for names, summed in self._kinds:
            is_among = name in names and bool(vector)
            total = sum(weight * summed.get(word, 0.0) for word, weight in vector.items())
            means.append((total - is_among) / max(len(names) - is_among, 1))
        return means[0] - means[1]

    def _vector(self, words: Counter[str]) -> Vector:
        weights = {it: (1 + math.log(count)) * self._rarity[it] for it, count in words.items() if self._rarity.get(it)}
        length = math.hypot(*weights.values())
        return {word: weight / length for word, weight in weights.items()}

    def _summed(self, names: Collection[str]) -> Vector:
        summed: Vector = defaultdict(float)
        for name in sorted(names):
            for word, weight in self._vectors[name].items():
                summed[word] += weight
        return summed
