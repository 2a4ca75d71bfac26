"""With the real model, which the first run downloads."""

import shutil
from pathlib import Path

import pytest

from ontoforum.errors import UserError
from ontoforum.focus.scores import USUAL_THRESHOLD, thread_score
from ontoforum.semantic import encoder
from ontoforum.semantic.encoder import DEFAULT_MODEL, TOKENIZER, WEIGHTS, load_encoder
from ontoforum.topics.matches import Matches
from ontoforum.topics.topic import load_topic

pytestmark = pytest.mark.slow

pytest.importorskip("onnxruntime", reason="the semantic extra is not installed")
hub = pytest.importorskip("huggingface_hub", reason="the semantic extra is not installed")

KEYWORDS = ["automobile", "combustion engine", "gearbox", "chassis"]
DRIVING = "My old Honda stalls at traffic lights and the clutch slips in third. The garage wants 900 to repair it."
BAKING = "Let the dough rise overnight, then fold in the raisins and bake it until the crust is golden brown."


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return load_topic([], KEYWORDS, cache_folder=tmp_path_factory.mktemp("compiled"))


@pytest.fixture(scope="module")
def topic(plain):
    try:
        hub.hf_hub_download(DEFAULT_MODEL, TOKENIZER)
    except OSError as error:
        pytest.skip(f"the model hub cannot be reached: {error}")
    return plain.with_meaning(load_encoder("1"))


@pytest.fixture
def folder(topic, tmp_path):
    for file in (TOKENIZER, WEIGHTS[0]):
        shutil.copy(hub.try_to_load_from_cache(DEFAULT_MODEL, file), tmp_path / Path(file).name)
    return tmp_path


def test_a_thread_with_none_of_the_terms_is_relevant_by_its_meaning(plain, topic):
    def score(topic, title, text):
        return thread_score(*map(topic.matcher("en").match, (title, text)))

    assert score(plain, "Is this repair worth it?", DRIVING) == 0
    assert score(topic, "Is this repair worth it?", DRIVING) > USUAL_THRESHOLD
    assert score(topic, "Is this recipe worth it?", BAKING) < USUAL_THRESHOLD / 4


def test_meaning_changes_the_score_alone(plain, topic):
    without, with_meaning = (each.matcher("en").match(f"{DRIVING} Or the gearbox?") for each in (plain, topic))
    assert with_meaning.concepts() == without.concepts()
    assert with_meaning.total == 1
    assert with_meaning.score > without.score


def test_a_sum_leans_as_its_texts_do_on_average(topic):
    driving, baking = map(topic.matcher("en").match, (DRIVING, BAKING))
    assert Matches() + driving == driving
    assert (driving + baking).score < driving.score < sum([driving] * 1000).score < 3 * driving.score


@pytest.mark.parametrize("text", ["", "?!", "\ud83d odd \x00", "x" * 100_000, "a b " * 50_000], ids=range(5))
def test_odd_texts_score_little(topic, text):
    assert 0 <= topic.matcher("en").match(text).score < USUAL_THRESHOLD


def test_the_fingerprint_follows_the_models_files_and_not_their_place(plain, topic, folder):
    moved = plain.with_meaning(load_encoder(str(folder)))
    assert plain.fingerprint != topic.fingerprint == moved.fingerprint
    assert moved.matcher("en").match(DRIVING) == topic.matcher("en").match(DRIVING)
    with (folder / TOKENIZER).open("a") as file:
        file.write("\n")
    assert plain.with_meaning(load_encoder(str(folder))).fingerprint != topic.fingerprint


@pytest.mark.parametrize("setting", ["0", "False", False, "off"])
def test_a_setting_that_says_no_changes_nothing(plain, setting):
    assert plain.with_meaning(load_encoder(setting)).fingerprint == plain.fingerprint


def test_the_english_model_stays_out_of_other_languages(topic):
    assert topic.matcher("de").match(DRIVING).score == 0
    assert "multilingual" in topic.language_warning("de")
    assert topic.language_warning("en-GB") is None


def test_a_damaged_or_missing_model_is_explained(folder):
    (folder / "model_quantized.onnx").write_text("half a download")
    with pytest.raises(UserError, match="does not run as a sentence encoder"):
        load_encoder(folder)
    (folder / "model_quantized.onnx").unlink()
    with pytest.raises(UserError, match=r"lacks tokenizer\.json or model\.onnx"):
        load_encoder(folder)
    with pytest.raises(UserError, match="neither a folder nor a model's name"):
        load_encoder(folder / "absent")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(encoder, "find_spec", lambda module: None)
    with pytest.raises(UserError, match=r"ontoforum\[semantic\]"):
        load_encoder(True)
