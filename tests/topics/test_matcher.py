import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontoforum.topics.matches import REPETITION_CEILING, Matches
from ontoforum.topics.topic import load_topic
from tests.ontology.samples import classes, found, topic_of

MATCHES = [
    ("en", "cough", "Coughing all night"),
    ("en", "Galaxies", "a galaxy"),
    ("en", "virus", "two viruses"),
    ("en", "Supernovae", "a supernova"),
    ("en", "tooth", "my teeth"),
    ("en", "orbit", "orbital"),
    ("en", "run", "I was running"),
    ("en", "chest pain", "chest\npains"),
    ("en", "Crohn's disease", "crohn’s disease"),
    ("en", "Crohn's disease", "Crohns disease"),
    ("en", "Ménière disease", "Meniere's disease"),
    ("en", "X-ray", "xray"),
    ("en", "X-ray", "x ray"),
    ("en", "COVID-19", "covid19"),
    ("en", "E. coli", "E coli"),
    ("en", "St John's wort", "St. John's wort"),
    ("en", "C++", "I like c++."),
    ("en", "speciﬁcation", "specifi\xadcation"),
    ("en", "AIDS", "living with AIDS"),
    ("en", "SUV", "two SUVs"),
    ("en", "JWST", "jwst"),
    ("en", "fever", "I HAVE A FEVER"),
    ("en", "A stars", "an A star"),
    ("en", "Mercury (planet)", "Mercury"),
    ("en", "(4) Vesta", "Vesta"),
    ("en", "Scrub (mite-borne) typhus", "scrub typhus"),
    ("en", "Scrub (mite-borne) typhus", "scrub (mite-borne) typhus"),
    ("en", "human papillomavirus (HPV)", "HPV"),
    ("en", "Nasopharyngitis, acute", "acute nasopharyngitis"),
    ("en", "The Moon", "a moon"),
    ("de", "Kopfschmerz", "starke Kopfschmerzen"),
    ("de", "Kopfschmerzen", "Kopfschmerztabletten"),
    ("de", "Schmerz", "Magenschmerzen"),
    ("de", "Erkältung", "ein Erkältungsbad"),
    ("de", "Bremse", "Bremsscheiben"),
    ("de", "Reifen", "Winterreifenwechsel"),
    ("de", "Lunge", "Lungenentzündung"),
    ("de", "Räder", "ein Rad"),
    ("de", "Öl", "Motoröl"),
    ("de", "Fieber", "Fieberthermometer"),
    ("de", "Übelkeit", "Uebelkeit"),
    ("de", "Fuß", "FUSS"),
    ("nl", "hoofdpijn", "hoofdpijntabletten"),
    ("sv", "motor", "dieselmotorer"),
    ("fr", "fièvre", "des fievres"),
    ("fr", "asthme", "l'asthme"),
    ("fr", "fièvre", "fie\u0300vre"),
    ("es", "infección", "infecciones"),
    ("pt", "infecção", "infeccao"),
    ("pl", "samochód", "mojego samochodu"),
    ("ru", "головная боль", "от головной боли"),
    ("tr", "ışık", "IŞIK"),
    ("hi", "बुखार", "मुझे बुखार है"),
    ("zh", "发烧", "我昨天发烧了"),
    ("zh", "B型肝炎", "他有B型肝炎吗"),
    ("ja", "自動車", "新しい自動車を買った"),
    ("ja", "インフルエンザ", "インフルエンザワクチン"),
    ("ja", "エンジン", "ｴﾝｼﾞﾝが"),
    ("ja", "ガン", "ガンの治療"),
    ("ko", "자동차", "자동차를 샀다"),
    ("th", "รถยนต์", "ซื้อรถยนต์ใหม่"),
    ("xx", "homa", "nina homa"),
]
MISSES = [
    ("en", "car", "a carpet in the scar"),
    ("en", "universe", "university"),
    ("en", "engine", "engineering"),
    ("en", "tire", "so tired"),
    ("en", "enteritis", "he enters"),
    ("en", "Mars", "3 Mar 2024"),
    ("en", "AIDS", "hearing aids and first aid"),
    ("en", "HIM", "I told him"),
    ("en", "HIM", "I TOLD HIM SO"),
    ("en", "WHIM", "on a whim"),
    ("en", "A stars", "a star is born"),
    ("en", "the runs", "he runs"),
    ("en", "chest pain", "in the chest. Pain is"),
    ("en", "chest pain", "chest\n\npain"),
    ("en", "C++", "plan C"),
    ("en", "Mercury (planet)", "a planet"),
    ("de", "Auto", "Automat, Autor, automatisch"),
    ("de", "Herz", "herzlich, Herzog, Scherz, Schmerz"),
    ("de", "Reifen", "begreifen, ergreifen, Streifen"),
    ("de", "Sport", "Transport"),
    ("de", "Leber", "Leben, Lebensmittel"),
    ("de", "Lunge", "Einstellungen, Handlung"),
    ("de", "Ohr", "Rohr, Bohrmaschine"),
    ("es", "año", "ano"),
    ("zh", "发烧", "出发，烧水"),
    ("ja", "ガン", "ガンダム"),
]


@pytest.mark.parametrize(("language", "term", "text"), MATCHES)
def test_a_term_is_found_in_its_forms(tmp_path, language, term, text):
    assert found(topic_of(tmp_path, classes(term)), text, language) == [term]


@pytest.mark.parametrize(("language", "term", "text"), MISSES)
def test_a_term_is_not_found_in_other_words(tmp_path, language, term, text):
    assert found(topic_of(tmp_path, classes(term)), text, language) == []


@pytest.mark.parametrize(
    ("terms", "text", "labels"),
    [
        pytest.param(["fever", "yellow fever"], "yellow fever, fever", ["yellow fever", "fever"], id="longest"),
        pytest.param(["back", "pain", "back pain relief"], "back pain", ["back", "pain"], id="unfinished-phrase"),
        pytest.param(["Orbits", "Orbiters"], "orbit", ["Orbits"], id="closest-spelling"),
        pytest.param(["FEVER", "CHEST PAIN", "HEADACHE"], "a fever", ["FEVER"], id="vocabulary-in-capitals"),
    ],
)
def test_which_term_wins(tmp_path, terms, text, labels):
    assert found(topic_of(tmp_path, classes(*terms)), text) == labels


@pytest.mark.parametrize(
    ("language", "term", "least", "most"),
    [
        *(("en", term, 0.85, 1) for term in ("pyrexia", "exoplanet", "black hole", "sore throat")),
        *(("en", term, 0, 0.2) for term in ("change", "light", "model", "cold", "my car", "12")),
        ("de", "Bandscheibenvorfall", 0.85, 1),
        ("de", "Zeit", 0, 0.2),
        ("zh", "支气管炎", 0.7, 1),
        ("zh", "时间", 0, 0.2),
    ],
)
def test_a_specific_term_weighs_more_than_an_everyday_word(tmp_path, language, term, least, most):
    assert least < topic_of(tmp_path, classes(term)).matcher(language).match(term).score <= most


def test_a_loose_synonym_weighs_less_and_a_users_own_word_more(tmp_path):
    matcher = topic_of(tmp_path, classes("pyrexia", "cold") + ':C0000 oio:hasRelatedSynonym "ague" .').matcher("en")
    assert matcher.match("ague").score == pytest.approx(matcher.match("pyrexia").score / 2, rel=0.05)
    assert load_topic([], ["cold"]).matcher("en").match("cold").score > 2 * matcher.match("cold").score


def test_a_term_of_several_concepts_is_one_mention(tmp_path):
    matches = topic_of(tmp_path, classes("pyrexia", "pyrexia")).matcher("en").match("pyrexia")
    assert (len(matches.concepts()), matches.score) == (2, pytest.approx(1, abs=0.01))


def test_stuffing_does_not_pay():
    matcher = load_topic([], ["pyrexia", "dyspnea", "myalgia"]).matcher("en")
    once, twice, thrice, stuffed = (matcher.match("pyrexia " * times).score for times in (1, 2, 3, 1000))
    assert once > twice - once > thrice - twice > 0
    assert stuffed < REPETITION_CEILING * once < matcher.match("pyrexia dyspnea myalgia").score


def test_matches_add_up_like_their_texts():
    matcher = load_topic([], ["fever", "cough"]).matcher("en")
    posts = ["A cough.", "Fever, fever and a cough.", "", "More fever."]
    added, whole = sum(map(matcher.match, posts)), matcher.match(" ".join(posts))
    assert (added.words, added.total, added.score) == (9, 5, pytest.approx(whole.score))
    assert added.concepts() == [
        {"iri": "urn:ontoforum:term:fever", "label": "fever", "count": 3, "words": ["Fever", "fever"]},
        {"iri": "urn:ontoforum:term:cough", "label": "cough", "count": 2, "words": ["cough"]},
    ]
    assert added + Matches() == added


def test_unspaced_text_has_a_comparable_length():
    assert load_topic([], ["发烧"]).matcher("zh").match("孩子昨天发烧，今天好了。").words == 5


def test_spans_point_into_the_original_text():
    text = "İﬁ ß: Sore  throats, e\u0301 and 发烧了"
    spans = load_topic([], ["sore throat", "发烧"]).matcher("en").spans(text)
    assert [text[start:end] for start, end in spans] == ["Sore  throats", "发烧"]


ODD_TEXT = st.text(st.one_of(st.sampled_from("aAs'. -(),\n+#1ー発ガ\u0301\xad"), st.characters()), max_size=12)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(ODD_TEXT, ODD_TEXT, st.sampled_from(["en", "de", "ja", "tr", None]))
def test_any_term_and_text_give_consistent_results(term, rest, language):
    matcher = load_topic([], ["x" + term, term + "発"]).matcher(language)
    text = f"{rest} x{term} {term}発{rest}"
    hits = matcher.hits(text)
    assert len(hits) == matcher.match(text).total
    assert all(0 <= hit.start < hit.end <= len(text) and 0 < hit.weight <= 1 for hit in hits)
