import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontoforum.pages.language import detect_language

POSTS = {
    "en": "I have the same problem with my router, and it is not clear what they want you to do about that.",
    "de": "Ich habe das gleiche Problem mit dem Router, und es ist mir nicht klar, was man da noch machen kann.",
    "nl": "Ik heb hetzelfde probleem met de router en het is niet duidelijk wat je er dan nog aan kan doen.",
    "fr": "J'ai le même problème avec la box et je ne sais pas ce qu'il faut faire pour que ça marche.",
    "es": "Tengo el mismo problema con el router y no sé qué hay que hacer, pero ya lo he probado todo.",
    "pt": "Eu tenho o mesmo problema com o roteador e não sei mais o que fazer, mas isso já é muito chato.",
    "it": "Ho lo stesso problema con il router e non so più che cosa fare, ma questo succede anche a mio fratello.",
    "sv": "Jag har samma problem och det är inte lätt att veta vad man ska göra när något går fel.",
    "fi": "Minulla on sama ongelma, mutta en tiedä mitä nyt voi tehdä, kun se ei vain toimi.",
    "pl": "Mam ten sam problem i nie wiem już, co się dzieje, ale może to tylko przez kabel.",
    "tr": "Bende de bu sorun var ama ne yapacağımı bilmiyorum, daha sonra bir kez daha denerim.",
    "vi": "Mình cũng bị lỗi này và không biết phải làm gì, các bạn có cách nào không?",
    "ru": "У меня та же проблема с TP-Link Archer, и я уже не знаю, что можно сделать, если это так.",
    "uk": "У мене та сама проблема, і я вже не знаю, що можна зробити, якщо це так.",
    "el": "Έχω το ίδιο πρόβλημα με το router και δεν ξέρω τι να κάνω.",
    "ar": "عندي نفس المشكلة في هذا الجهاز ولا أعرف ما هو الحل بعد كل هذه المحاولات",
    "fa": "من هم این مشکل را با مودم دارم و نمی دانم که برای آن چه باید کرد",
    "hi": "मैं भी इस समस्या से परेशान हूँ और यह नहीं पता कि क्या करना है।",
    "th": "ผมมีปัญหาเดียวกันกับ router ครับ",
    "zh": "我的 TP-Link router 也有同样的问题，不知道怎么办。",
    "ja": "私のルーターも同じ問題が発生して困っています。",
    "ko": "저도 공유기에 같은 문제가 있습니다.",
}


@pytest.mark.parametrize("declared", [None, "en-US", "de"])
@pytest.mark.parametrize("language", POSTS)
def test_the_posts_outweigh_the_theme(language, declared):
    assert detect_language(POSTS[language], declared) == language


@pytest.mark.parametrize(
    ("text", "declared", "expected"),
    [
        ("", "pt_BR", "pt"),
        ("Thanks!", " DE-at", "de"),
        ("+1", "no", "nb"),
        ("+1", "x-default", None),
        ("+1", "und", None),
        ("+1", "{{ lang }}", None),
        ("Ryzen 5600X, Radeon 6700, Corsair Vengeance, Samsung Evo", "fr", "fr"),
        ("https://example.org/this-is-what-you-have-to-do-with-the-router", None, None),
        ("Imam isti problem i ne znam što da radim, ali to je samo još jedan kvar.", "bs", "bs"),
        (POSTS["es"], "ast", "ast"),
        (POSTS["en"], "ga", "en"),
    ],
)
def test_the_declared_language_decides_what_the_text_cannot(text, declared, expected):
    assert detect_language(text, declared) == expected


@settings(derandomize=True, deadline=None)
@given(st.text(), st.none() | st.text())
def test_any_text_gives_a_subtag_or_nothing(text, declared):
    language = detect_language(text, declared)
    assert language is None or (language.isascii() and language.islower() and len(language) in (2, 3))
