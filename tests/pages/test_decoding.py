import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontoforum.pages.decoding import decode, is_web_page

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
@pytest.mark.parametrize(
    ("header", "meta"),
    [("right", None), (None, "right"), ("utf-8", "right"), ("iso-8859-1", "right"), (None, None), ("utf-8", "utf-8")],
)
def test_a_legacy_page_is_read_whatever_it_declares(encoding, text, header, meta):
    html = page(text, meta and meta.replace("right", encoding))
    content_type = header and f"text/html; charset={header.replace('right', encoding)}"
    decoded, used = decode(html.encode(encoding), content_type)
    assert decoded == html == html.encode(encoding).decode(used)


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        (RUSSIAN, "cp1251", "ISO-8859-1"),
        (RUSSIAN, "koi8-r", "windows-1251"),
        (RUSSIAN, "utf-8", "windows-1251"),
        (GERMAN, "utf-8", "ISO-8859-1"),
        (GERMAN, "cp1252", "ISO-8859-1"),
        ("Az első kérdés előtt köszönöm a gyűjtőknek. " * 6, "cp1250", "ISO-8859-1"),
        ("José, Søren and Jürgen ate crème brûlée in São Paulo. " * 6, "cp1252", "ISO-8859-1"),
        ("ФОРУМ", "cp1251", '"win-1251"'),
        ("こんにちは", "iso2022_jp", "ISO-2022-JP"),
        *[(GERMAN, "cp1252", junk) for junk in ("none", "utf-16", "hex", "idna", "unicode_escape", "cp037")],
    ],
)
def test_a_label_is_believed_only_while_the_text_bears_it_out(text, encoding, label):
    assert decode(page(text).encode(encoding), f"text/html; charset={label}")[0] == page(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_beats_the_header(encoding):
    assert decode(f"\ufeff{page(RUSSIAN)}".encode(encoding), "text/html; charset=cp1251") == (page(RUSSIAN), encoding)


def test_a_stray_mark_before_a_legacy_page_is_dropped():
    assert decode(codecs.BOM_UTF8 + page(RUSSIAN).encode("cp1251"), None) == (page(RUSSIAN), "cp1251")


@pytest.mark.parametrize("text", [RUSSIAN, "It’s"])
def test_utf8_survives_a_character_cut_in_half(text):
    assert decode(text.encode() + b" \xe2\x80...", "text/html") == (f"{text} \ufffd...", "utf-8")


def test_the_fallback_settles_what_the_page_cannot():
    assert decode("<p>č</p>".encode("cp1250"), None, "cp1250") == ("<p>č</p>", "cp1250")
    assert decode(b"<p>plain</p>", None, "cp1251")[1] == "cp1251"
    assert decode(page(RUSSIAN).encode("cp1251"), None, "utf-8")[1] == "cp1251"


@settings(derandomize=True, deadline=None)
@given(st.binary(), st.none() | st.text().map("text/html; charset={}".format), st.none() | st.text())
def test_any_bytes_decode(body, content_type, fallback):
    text, encoding = decode(body, content_type, fallback)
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
