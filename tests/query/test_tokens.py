import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ontoforum.query.tokens import composed, located_words, words_of


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Hello,  World!\n2nd_try", "hello world 2nd try"),
        ("C++ c# F#, g++11 (B+) Ｃ＋＋", "c++ c# f# g++ 11 b+ c++"),
        ("a+b HIV+ #tag 1+1 ctrl+c+v", "a b hiv tag 1 1 ctrl c v"),
        ("don't DON’T can´t 'quoted' doctor's l’eau Ann'tea", "dont dont cant quoted doctor s l eau ann tea"),
        ("Café cafe\u0301 Straße İstanbul Łódź cœur Việt", "cafe cafe strasse istanbul lodz coeur viet"),
        ("ΟΔΌΣ οδός Ёж", "οδοσ οδοσ еж"),
        ("soft\u00adhyphen zero\u200bwidth ﬁn Brand™ a😀b H₂O ٣", "softhyphen zero width fin brand a b h2o 3"),
        ("हिन्दी भाषा। தமிழ்", "हिन्दी भाषा தமிழ்"),
        ("كَتَبَ שָׁלוֹם", "كتب שלום"),
        ("我爱iPhone手机。好", "我爱 爱 iphone 手机 机 好"),
        ("ｶﾞｽ カ\u3099ス・カス", "ガス ス ガス ス カス ス"),
        ("\x00\ud800 ... ", ""),
    ],
    ids=ascii,
)
def test_words(text, words):
    assert words_of(text) == words.split()


@settings(max_examples=400)
@given(st.text() | st.text("cnt'’+#＋ -é\u0301\u00ad中文。ｶﾞ½ßि\u0e33"))
@example("=\u0338x \u0f73 ΐ ゛ ﷺ")
def test_locating_finds_the_words_that_are_indexed(text):
    located = list(located_words(composed(text)))
    assert [found.word for found in located] == words_of(text)
    assert all(0 <= found.start < found.end <= len(composed(text)) for found in located)
