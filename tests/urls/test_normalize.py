import pytest

from ontoforum.urls.normalize import address, host_of, is_file, locator, repeats_itself, skeleton, without_session

SESSION = "0123456789abcdef0123456789abcdef"


def cases(**rows):
    return [pytest.param(*row, id=name) for name, row in rows.items()]


@pytest.mark.parametrize(
    ("path", "clean"),
    cases(
        last=(f"/v.php?t=4&sid={SESSION}", "/v.php?t=4"),
        first=(f"/v.php?s={SESSION}&t=4#p9", "/v.php?t=4#p9"),
        alone=(f"/index.php?sid={SESSION}", "/index.php"),
        semicolons=("/index.php?PHPSESSID=abc;topic=4.0", "/index.php?topic=4.0"),
        in_the_path=("/posts/4.page;jsessionid=AB12.node1?x=1", "/posts/4.page?x=1"),
        after_a_route=(f"/showthread.php?4-title&s={SESSION}", "/showthread.php?4-title"),
        tracking=("/t/4?utm_source=mail&utm_medium=x&page=2", "/t/4?page=2"),
        a_section=("/list?sid=12", "/list?sid=12"),
        a_slug=("/read?s=how-to-fix-squeaky-brakes", "/read?s=how-to-fix-squeaky-brakes"),
    ),
)
def test_sessions_are_dropped(path, clean):
    assert without_session("http://a.test" + path) == "http://a.test" + clean


@pytest.mark.parametrize(
    ("left", "right"),
    cases(
        scheme_and_www=("http://a.test/t/4", "https://www.A.test/t/4"),
        default_port=("http://a.test:80/t/4", "https://a.test:443/t/4"),
        fragment=("http://a.test/t/4#p9", "http://a.test/t/4"),
        order=("http://a.test/v?f=1&t=2", "http://a.test/v?t=2&f=1"),
        escapes=("http://a.test/t/%D0%B4%D0%B0", "http://a.test/t/да"),
        default_page=("http://a.test/forum/index.php?topic=4.0", "http://a.test/forum/?topic=4.0"),
        no_path=("http://a.test", "http://a.test/"),
        credentials=("http://ann:secret@a.test/", "http://a.test/"),
    ),
)
def test_spellings_of_one_page(left, right):
    assert address(left) == address(right)


@pytest.mark.parametrize(
    ("left", "right"),
    cases(
        port=("http://a.test:81/", "http://a.test/"),
        subdomain=("http://forum.a.test/", "http://a.test/"),
        case_of_a_hash=("http://a.test/d/aB3x", "http://a.test/d/Ab3x"),
        bare_flag=("http://a.test/?topic=1.0;all", "http://a.test/?topic=1.0"),
        escaped_slash=("http://a.test/t/a%2Fb", "http://a.test/t/a/b"),
        legacy_charset=("http://a.test/t/%E4%E0", "http://a.test/t/%ED%F3"),
    ),
)
def test_different_pages_stay_apart(left, right):
    assert address(left) != address(right)


@pytest.mark.parametrize("route", ["/index.php?/topic/57-x/&a=1", "/?threads/a.1/page-2&a=1", "/?topic=1.0;all"])
def test_a_route_in_the_query_is_kept_as_written(route):
    assert locator("http://a.test" + route) == route


def test_a_skeleton_keeps_scripts_and_parameter_names():
    assert skeleton("/forum/view.php?f=2&t=9") == "/*/view.php?f=*&t=*"


@pytest.mark.parametrize("url", ["ftp://a.test/", "mailto:a@a.test", "javascript:go()", "/t/4", ""])
def test_only_web_urls_have_a_host(url):
    assert (host_of(url), locator(url)) == ("", "")


@pytest.mark.parametrize(
    ("path", "expected"),
    [("/a.JPG", True), ("/t/4.rss", True), ("/feed/", True), ("/t/intro-to-node.js", False), ("/t/feeding", False)],
)
def test_files(path, expected):
    assert is_file("http://a.test" + path) is expected


@pytest.mark.parametrize(("path", "expected"), [("/a/b" * 3, True), ("/forum/forum/3/page/3", False)])
def test_paths_that_grow(path, expected):
    assert repeats_itself("http://a.test" + path) is expected
