import pytest

from ontoforum.focus.modes import Tunnel
from ontoforum.focus.scores import USUAL_THRESHOLD, thread_score
from ontoforum.topics.topic import load_topic
from tests.ontology.samples import classes, topic_of

SYMPTOMS = classes("gas", "boil", "shock", "fever", "nausea", "diarrhea", "abdominal cramp")


def score(topic, title, text):
    return thread_score(*map(topic.matcher("en").match, (title, text)))


@pytest.mark.parametrize("word", ["PV", "car", "time"])
def test_a_keyword_counts_in_full_however_short_or_common(word):
    own, rare = (score(load_topic([], [it]), f"About {it}", f"My {it} again.") for it in (word, "photovoltaic"))
    assert own == rare > USUAL_THRESHOLD


@pytest.mark.parametrize(
    ("title", "text", "is_enough"),
    [
        ("Gas money", "Who owes me gas money? Gas is dear.", False),
        ("A shock", "What a shock that was.", False),
        ("Gas again", "Gas and nausea all night.", True),
        ("Abdominal cramps", "They have lasted a week.", True),
    ],
)
def test_an_everyday_label_needs_support(tmp_path, title, text, is_enough):
    assert (score(topic_of(tmp_path, SYMPTOMS), title, text) >= USUAL_THRESHOLD) is is_enough


def test_a_word_that_names_two_classes_does_not_support_itself(tmp_path):
    once, twice = (score(topic_of(tmp_path, classes(*["shock"] * n)), "", "What a shock.") for n in (1, 2))
    assert twice == pytest.approx(once)


def test_a_long_thread_does_not_pass_by_its_length(tmp_path):
    topic, filler = topic_of(tmp_path, SYMPTOMS), "We talked about other things. " * 300
    mentions = "I had nausea, diarrhea and a fever."
    assert score(topic, "", mentions + filler) < USUAL_THRESHOLD < score(topic, "", mentions)


def test_a_board_is_named_for_the_topic_by_a_specific_term_or_by_little_but_everyday_ones(tmp_path):
    focus, match = Tunnel(), topic_of(tmp_path, classes("car", "time", "carburettor")).matcher("en").match
    for name in ("Cars", "Time travel", "Tuning your carburettor", "Lounge"):
        focus.meet_board(name, match(name))
    assert focus.candidates.named_boards == {"Cars", "Tuning your carburettor"}
