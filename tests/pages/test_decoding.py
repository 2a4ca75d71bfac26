import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontoforum.errors import UserError
from ontoforum.pages.decoding import decode, encoding_named, is_web_page

RUSSIAN = "Привет всем, подскажите, как настроить этот роутер"
GERMAN = "Schöne Grüße aus Köln – „danke“ für 5 €"
POLISH = "Cześć, proszę o pomoc, bo już nie wiem, jak zrobić tę część"
SAMPLES = [
    ("cp1251", RUSSIAN),
    ("cp1251", "Привет"),
    ("koi8-r", RUSSIAN),
    ("cp1252", GERMAN),
    ("cp1252", "Questo è tutto"),
    ("cp1250", POLISH),
    ("iso8859-2", POLISH),
    ("cp1253", "Καλημέρα σε όλους, έχω μια ερώτηση για το αυτοκίνητο"),
    ("cp1254", "Arkadaşlar, yardımınız için şimdiden teşekkürler, sağ olun"),
    ("cp1255", "שלום לכולם, יש לי שאלה על המחשב החדש"),
    ("cp1256", "السلام عليكم، عندي سؤال عن البرنامج الجديد"),
    ("cp874", "สวัสดีครับ ผมมีคำถามเกี่ยวกับรถยนต์"),
    ("gbk", "大家好，我有一个问题想请教，这个怎么用"),
    ("big5", "大家好，我有一個問題想請教，這個怎麼用"),
    ("shift_jis", "こんにちは、この設定について質問があります"),
    ("euc_jp", "こんにちは、この設定について質問があります"),
    ("euc_kr", "안녕하세요, 이 설정에 대해서 질문이 있습니다"),
]


def page(text, meta=None):
    declaration = f'<meta http-equiv="Content-Type" content="text/html; charset={meta}">' if meta else ""
    return f"<html><head>{declaration}</head><body><p>{text}</p></body></html>"


@pytest.mark.parametrize(("encoding", "text"), SAMPLES)
@pytest.mark.parametrize(("header", "meta"), [("right", None), (None, "right"), ("right", "utf-8"), (None, None)])
def test_a_legacy_page_is_read_by_its_label_or_without_one(encoding, text, header, meta):
    html = page(text, meta and meta.replace("right", encoding))
    content_type = header and f"text/html; charset={header.replace('right', encoding)}"
    decoded, used = decode(html.encode(encoding), content_type)
    assert decoded == html == html.encode(encoding).decode(used)


@pytest.mark.parametrize(("encoding", "text"), [*SAMPLES, ("utf-8", RUSSIAN)])
@pytest.mark.parametrize("label", ["utf-8", "iso-8859-1"])
def test_the_users_encoding_overrules_every_label(encoding, text, label):
    html, name = page(text, label), encoding_named(encoding)
    assert decode(html.encode(encoding), f"text/html; charset={label}", name) == (html, name)


def test_the_users_encoding_overrules_a_templates_stray_mark():
    assert decode(codecs.BOM_UTF8 + page(RUSSIAN).encode("cp1251"), None, "cp1251") == (page(RUSSIAN), "cp1251")


@pytest.mark.parametrize("label", ["ISO-8859-1", "none", "hex", "idna", "unicode_escape", "cp037"])
def test_latin_1_means_windows_1252_and_a_junk_label_means_nothing(label):
    assert decode(page(GERMAN).encode("cp1252"), f"text/html; charset={label}") == (page(GERMAN), "cp1252")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_beats_the_header(encoding):
    body = f"\ufeff{page(RUSSIAN)}".encode(encoding)
    assert decode(body, "text/html; charset=cp1251") == decode(body, None, encoding) == (page(RUSSIAN), encoding)


@pytest.mark.parametrize("text", [RUSSIAN, "It’s"], ids=["russian", "english"])
@pytest.mark.parametrize(
    ("content_type", "meta", "encoding"),
    [
        pytest.param("text/html; charset=utf-8", None, None, id="header"),
        pytest.param("text/html", "utf-8", None, id="meta"),
        pytest.param("text/html", None, "utf-8", id="setting"),
        pytest.param("text/html", None, None, id="undeclared", marks=pytest.mark.xfail(reason="it needs the setting")),
    ],
)
def test_utf8_survives_a_character_cut_in_half(text, content_type, meta, encoding):
    html = page(f"{text} \ufffd...", meta)
    body = html.encode().replace("\ufffd".encode(), b"\xe2\x80")
    assert decode(body, content_type, encoding) == (html, "utf-8")


@pytest.mark.parametrize(
    ("label", "name"),
    [
        (" Windows-1251 ", "cp1251"),
        ("cp1250", "cp1250"),
        ("UTF8", "utf-8"),
        ("Shift-JIS", "cp932"),
        ("latin1", "cp1252"),
    ],
)
def test_an_encoding_has_many_names(label, name):
    assert encoding_named(label) == name


@pytest.mark.parametrize("label", ["", "russian", "hex", "iso-2022-kr", "x-user-defined", "кои8", "\udcff", "a\0"])
def test_a_bad_name_is_explained(label):
    with pytest.raises(UserError, match=r"ONTOFORUM_ENCODING is .* such as utf-8"):
        encoding_named(label)


@settings(derandomize=True, deadline=None)
@given(st.binary(), st.none() | st.text().map("text/html; charset={}".format))
def test_any_bytes_decode(body, content_type):
    text, encoding = decode(body, content_type)
    assert len(text) <= len(body)
    assert codecs.lookup(encoding).name == encoding


@pytest.mark.parametrize(
    ("content_type", "body", "expected"),
    [
        ("text/html; charset=utf-8", b"", True),
        (" TEXT/HTML", b"%PDF", True),
        ("application/xhtml+xml", b"", True),
        ("text/plain", b"<html>", False),
        ("application/rss+xml", b"<?xml?>", False),
        (None, b"\xef\xbb\xbf\n<!-- theme --><!DOCTYPE HTML>", True),
        ("", b'<?xml version="1.0"?>\n<html xmlns="x">', True),
        (None, "<html>".encode("utf-16"), True),
        (None, b'<?xml version="1.0"?><rss>', False),
        (None, b"\x89PNG<html>", False),
        (None, b"", False),
    ],
)
def test_is_web_page(content_type, body, expected):
    assert is_web_page(content_type, body) is expected


def test_a_page_may_be_cut_anywhere_in_its_head():
    head = b'<!DOCTYPE html><html><head><META name=robots><meta charset="utf-8">'
    for length in range(len(head)):
        assert head.decode().startswith(decode(head[:length], "text/html")[0])
