import pytest

from ontoforum.errors import UserError
from ontoforum.textfiles import read_rows, read_text

TABLE = "term,language\nÜbelkeit,de\nfièvre,fr\n"


def saved(tmp_path, content):
    path = tmp_path / "file.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_text(tmp_path, encoding, line_end):
    assert read_text(saved(tmp_path, TABLE.replace("\n", line_end).encode(encoding)), "list") == TABLE


@pytest.mark.parametrize(
    ("encoding", "terms"),
    [
        ("cp1250", "Cześć\nból głowy\nwysoka gorączka"),
        ("cp1251", "головная боль\nвысокая температура"),
        ("cp1252", "Übelkeit\nfièvre"),
        ("cp1253", "πονοκέφαλος\nυψηλός πυρετός"),
        ("cp1254", "baş ağrısı\nyüksek ateş"),
        ("cp1255", "כאב ראש\nחום גבוה\nשיעול ונזלת"),
        ("cp932", "頭痛\nめまい\nインフルエンザ"),
        ("gbk", "头痛\n发高烧\n流行性感冒"),
        ("cp949", "두통\n높은 열\n기침과 콧물"),
    ],
)
def test_a_windows_code_page_is_recognised_and_named(tmp_path, caplog, encoding, terms):
    text = f"term\n{terms}\n"
    assert read_text(saved(tmp_path, text.encode(encoding)), "list") == text
    [warning] = caplog.messages
    assert f"file.csv is read as {encoding}" in warning


@pytest.mark.parametrize(("encoding", "word"), [("cp1252", "naïve"), ("cp1250", "gorączka"), ("cp932", "頭痛")])
def test_a_word_that_fits_several_code_pages_gets_a_warning_that_does_not_show_it(tmp_path, caplog, encoding, word):
    text = read_text(saved(tmp_path, word.encode(encoding)), "credentials file")
    assert "save it as UTF-8" in caplog.text
    assert text not in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_unicode_needs_no_warning(tmp_path, caplog, encoding):
    assert read_text(saved(tmp_path, "\ufeffból\n\ufeffכאב \ufffd".encode(encoding)), "list") == "ból\nכאב \ufffd"
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        pytest.param("a;b\n1,5;2\n", [(1, ["a", "b"]), (2, ["1,5", "2"])], id="semicolons"),
        pytest.param("a\tb\nx, y\t2\n", [(1, ["a", "b"]), (2, ["x, y", "2"])], id="tabs"),
        pytest.param("sep=;\na;b,c\n", [(2, ["a", "b,c"])], id="declared"),
        pytest.param("One, two\n\na;b\n1;2", [(1, ["One, two"]), (3, ["a", "b"]), (4, ["1", "2"])], id="title"),
        pytest.param('# say "a, b\n a , "b, c" ,,\n,,,\n', [(2, ["a", "b, c"])], id="comments-and-padding"),
        pytest.param('"a\nb",c\nd,e\n', [(1, ["a\nb", "c"]), (3, ["d", "e"])], id="cell-of-two-lines"),
        pytest.param("http://x.test/?topic=1.0;all\n", [(1, ["http://x.test/?topic=1.0;all"])], id="url-alone"),
        pytest.param(
            "url,name\nhttp://x.test/,X\n", [(1, ["url", "name"]), (2, ["http://x.test/", "X"])], id="url-in-table"
        ),
        pytest.param("", [], id="empty"),
    ],
)
def test_rows_come_with_their_line_numbers(tmp_path, content, rows):
    assert read_rows(saved(tmp_path, content), "list") == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04\x14\x00", "workbook"),
        (bytes(64), "not a text file"),
        (TABLE.encode("utf-16-le"), "UTF-16 without a byte order mark"),
        (TABLE.encode("utf-32"), "UTF-32"),
        ("term\n".encode("utf-8-sig") + "fièvre\n".encode("cp1252"), "claims to be in utf-8, but line 2 is not"),
        ('a,b\n"c,d\ne,f\n', "line 2: a quotation mark is never closed"),
    ],
)
def test_unreadable_content_is_explained(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read_rows(saved(tmp_path, content), "list")


@pytest.mark.parametrize(("name", "message"), [("missing.csv", "The list .* does not exist"), (".", "is a folder")])
def test_a_wrong_path_is_explained(tmp_path, name, message):
    with pytest.raises(UserError, match=message):
        read_text(tmp_path / name, "list")
