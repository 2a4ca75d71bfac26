import re

import pytest

from ontoforum.errors import UserError
from ontoforum.pseudonyms.keys import KEY_FILE, load_key, pseudonym
from tests.pseudonyms.redacting import KEY, POST, expected, pseudonyms_of

PSEUDONYMS = pseudonyms_of({"Ann", "Ann Lee", "bob.k", "张三"}, mode="authors")


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("@Ann, hello", "@{Ann}, hello"),
        ("@ann lee is right", "@{Ann Lee} is right"),
        ("@Ann's idea, and @bob.k.", "@{Ann}'s idea, and @{bob.k}."),
        ('@Quorra @Ann-Marie @"Ann Lee"', "@{Quorra} @{Ann-Marie} @{Ann Lee}"),
        ('@media @Override @param @"Done" @a.b.C', '@media @Override @param @"Done" @a.b.C'),
        ("Zed_plan.pdf, and Ann too", "{Zed}_plan.pdf, and Ann too"),
        ("谢谢@张三你好", "谢谢@{张三}你好"),
        ("Zedekiah says hi. Zed", "Zedekiah says hi. {Zed}"),
        ("see http://f.test/member.php?u=7.", "see [profile]."),
        ("a@b.org, 5 @ $3, @10, http://f.test/user-guide", "a@b.org, 5 @ $3, @10, http://f.test/user-guide"),
    ],
)
def test_text(text, hidden):
    assert PSEUDONYMS.applied_to(POST | {"text": text})["text"] == expected(hidden)


@pytest.mark.parametrize(
    ("markup", "hidden"),
    [
        ('<a href="/u/eve" class="mention">@Eve Moe</a>!', "@{Eve Moe}!"),
        ('<a href="memberlist.php?mode=viewprofile&amp;u=2">Eve</a>', "{Eve}"),
        ('<a href="/x/7">Ann Lee</a>', "{Ann Lee}"),
        ('<a href="/users/7"><img src="eve.png"></a>', "[profile]"),
        (
            '<blockquote data-id="7" title="Q"><!-- Q --><cite>Q wrote:</cite></blockquote>',
            '<blockquote title="{Q}"><cite>{Q} wrote:</cite></blockquote>',
        ),
        ('<img src="/avatars/7.png">&lt;script&gt; @Ann', "<img>&lt;script&gt; @{Ann}"),
        ('<a href="/topic/7">this</a>', '<a href="/topic/7">this</a>'),
    ],
)
def test_markup(markup, hidden):
    post = POST | {"html": markup, "quotes": [{"author": "Q", "text": "hi"}]}
    assert PSEUDONYMS.applied_to(post)["html"] == expected(hidden)


def test_a_profile_links_label_is_hidden_in_the_text_too():
    post = POST | {"text": "Ask Eve.", "html": 'Ask <a href="/members/eve.7/">Eve</a>.'}
    assert PSEUDONYMS.applied_to(post, ["text"])["text"] == expected("Ask {Eve}.")


def test_pseudonyms_depend_on_the_key_and_the_forum(tmp_path):
    keyed = ((KEY, "f"), (KEY, "g"), (load_key(tmp_path), "f"))
    assert len({pseudonym(key, forum_id, "Ann") for key, forum_id in keyed}) == 3
    assert load_key(tmp_path) == load_key(tmp_path)
    assert (tmp_path / KEY_FILE).stat().st_mode & 0o777 == 0o600
    with pytest.raises(UserError, match="at least 16"):
        load_key(tmp_path, "short")


def test_links_files_mentions_and_polls_name_nobody():
    guide = {"url": "http://f.test/guide", "text": "the guide"}
    links = [guide, {"url": "http://f.test/users/7", "text": "her page"}, {"url": "http://f.test/x/7", "text": "Ann"}]
    files = [{"url": f"http://f.test/{path}", "name": "Zed.png", "kind": "image"} for path in ("1", "Zed/2")]
    poll = {"question": "Is Zed right?", "options": [{"text": "Ann Lee", "votes": 2}]}
    post = POST | {"links": links, "files": files, "mentions": ["Eve Moe"], "text": "Eve Moe knows", "poll": poll}
    hidden = PSEUDONYMS.applied_to(post)
    assert (hidden["links"], hidden["mentions"]) == ([guide], [expected("{Eve Moe}")])
    assert [file["name"] for file in hidden["files"]] == [expected("{Zed}.png")]
    assert not re.search("Zed|Ann|Eve", str(hidden))


def test_a_quotation_keeps_its_place_among_longer_names():
    quotes = [{"author": None, "text": "Hers", "offset": len("Hi @Ann"), "depth": 0}]
    hidden = PSEUDONYMS.applied_to(POST | {"text": "Hi @Ann\n\nNo.", "quotes": quotes})
    assert hidden["text"][hidden["quotes"][0]["offset"] :] == "\n\nNo."
