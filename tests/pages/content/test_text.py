# ruff: noqa: E501
import pytest
from selectolax.lexbor import LexborHTMLParser

from ontoforum.pages.attribution import bare_name, credited_name, is_credit
from ontoforum.pages.content.text import read_body


def read(html):
    return read_body(LexborHTMLParser(f"<main>{html}</main>").css_first("main"))


TEXTS = {
    "paragraphs": ("<p>One  two</p>\n<p>three<br>four</p>", "One two\n\nthree\nfour"),
    "double-break": ("One<br>\n<br>two", "One\n\ntwo"),
    "inline": ("un<b>believ</b>able, <a href='/x'>see this</a>", "unbelievable, see this"),
    "list": ("Take<ul><li>oil</li><li>rags<ol><li>old</li></ol></li></ul>", "Take\n\n- oil\n- rags\n  1. old"),
    "list-that-goes-on": ("<ol start=3><li>oil</li><li value=7>rags</li></ol>", "3. oil\n7. rags"),
    "code": ("Try<pre>if a:\n    b()\n\n&gt; c</pre>", "Try\n\nif a:\n    b()\n\n> c"),
    "code-with-breaks": ("Try<code>a<br>&nbsp;&nbsp;b</code>", "Try\n\na\n  b"),
    "code-in-line-boxes": ("Try<pre><div>a = 1</div><div>b = 2</div></pre>", "Try\n\na = 1\nb = 2"),
    "code-box-heading": (
        "Try<div class='codebox'><p>Code: <a href='#'>Select all</a></p><pre>ls -l</pre></div>",
        "Try\n\nls -l",
    ),
    "code-label": ("Try<div><div class='smallfont'>Code:</div><pre>ls -l</pre></div>", "Try\n\nls -l"),
    "own-code-label": ("Here is my code:<pre>ls -l</pre>", "Here is my code:\n\nls -l"),
    "table": ("<table><tr><td>a</td><td>b</td></tr><tr><td>c</td><td>d</td></tr></table>", "a b\nc d"),
    "emoji": ("Fine <img alt='🙂' src='s.png'><img alt='IMG_1.jpg' src='p.jpg'>", "Fine 🙂"),
    "hidden": ("Seen<span style='display: none'>spam</span><div hidden>more</div>", "Seen"),
    "for-screen-readers": ("Seen<span class='sr-only'>opens a window</span>", "Seen"),
    "spoiler": ("<div class='spoiler'><button>Show</button><div style='display:none'>He did it</div></div>", "He did it"),
    "spoiler-details": ("<details><summary>Ending</summary>He did it</details>", "Ending\nHe did it"),
    "signature-marked": ("Words<div class='signature'>My bikes</div>", "Words"),
    "signature-dashes": ("Words<br>-- <br>Ann<br>Leeds", "Words"),
    "signature-rule": ("Words<br>_________________<br>Ann", "Words"),
    "signature-box": ("Words<div><hr>Ann of Leeds</div>", "Words"),
    "link-about-signatures": ("See <span title='signature'>this</span> too", "See this too"),
    "heading-about-signatures": ("<h2 id='function-signature'>Signature</h2>It takes two", "Signature\n\nIt takes two"),
    "highlighted-word": ("It is <span data-term='confirmation'>confirmed</span>", "It is confirmed"),
    "edit-note": ("Words<br><br>Last edited by Ann on 3 May 2021, 10:00; edited 1 time in total", "Words"),
    "edit-note-first": ("<i>本帖最后由 Ann 于 2021-4-1 10:00 编辑</i><br><br>Words", "Words"),
    "edit-note-with-reason": ("<p>Words</p><span><b>Edited May 3, 2021 by Ann</b><br>typo</span>", "Words"),
    "own-edit": ("Words<br>I edited this on 3 May 2021", "Words\nI edited this on 3 May 2021"),
    "own-news": ("Words<br>Updated the BIOS on 3 May 2021 and no luck", "Words\nUpdated the BIOS on 3 May 2021 and no luck"),
    "own-news-first": ("Updated to 2.1 on 3 May 2021<br>Words", "Updated to 2.1 on 3 May 2021\nWords"),
    "buttons": ("Words<div><a href='/reply?t=1'>Reply</a> <a href='/report?p=1'>Report</a></div>", "Words"),
    "spoiler-behind-a-button": ("<div><input type='button' value='Show'></div><div><div style='display:none'>He did it</div></div>", "He did it"),
    "too-small-to-see": ("Seen<font style='font-size:0px'>x7#q</font>", "Seen"),
    "own-words-before-code": ("Below code:<pre>ls -l</pre>", "Below code:\n\nls -l"),
    "revision-log": ("Words<ul><li>This topic was modified 2 years, 3 months ago by Ann.</li></ul>", "Words"),
    "long-link": ("<div><a href='http://v.test/watch?v=1'>A long talk about the history of the bicycle wheel</a></div>", "A long talk about the history of the bicycle wheel"),
    "class-with-the-verb": ("See<div class='pick-to-quote'>my wheel</div>", "See\nmy wheel"),
    "heading-of-a-code-cell": ("Try<table><tr><td><b class='small'>Code:</b></td></tr><tr><td class='code'>ls</td></tr></table>", "Try\nls"),
    "code-in-a-numbered-list": ("Try<div class='blockcode'><ol><li>ls</li><li>pwd</li></ol></div>", "Try\n\nls\npwd"),
    "line-numbers": ("Try<table><tr><td class='linenos'><pre>1\n2</pre></td><td><pre>ls\npwd</pre></td></tr></table>", "Try\n\nls\npwd"),
    "box-of-attachments": ("See<div class='inline-attachment'><a href='/f/1'>log.zip</a> (2 KiB) seen 3 times</div>", "See"),
    "wrapper-that-has-attachments": ("<div class='has-attachments'>See my wheel</div>", "See my wheel"),
    "spoiler-in-the-style-of-a-quotation": ("<div class='quotetitle'><input type='button' value='Show'></div><div class='quotecontent'><div style='display:none'>He did it</div></div>", "He did it"),
    "player": ("Look<video src='a.mp4'>Your browser cannot play this.</video>", "Look"),
    "ruby": ("<ruby>輪<rp>(</rp><rt>わ</rt><rp>)</rp></ruby>です", "輪(わ)です"),
    "pointer-to-a-post": ("<a href='#7'>&gt;&gt;7</a><br>Agreed", ">>7\nAgreed"),
    "speech": ("My doctor said:<br>rest it", "My doctor said:\nrest it"),
}  # fmt: skip


@pytest.mark.parametrize(("html", "text"), TEXTS.values(), ids=TEXTS)
def test_text(html, text):
    body = read(html)
    assert (body.text, body.quotes) == (text, ())


QUOTATIONS = {
    "cite": "<blockquote><div><cite><a href='/u/1'>Ann</a> wrote:</cite>Hers</div></blockquote>",
    "expandable": """<blockquote data-quote="Ann" class="bbCodeBlock--quote"><div class="bbCodeBlock-title">
        <a href="/goto/post?id=7">Ann said:</a></div><div class="bbCodeBlock-content"><div>Hers</div>
        <div class="bbCodeBlock-expandLink"><a role="button">Click to expand...</a></div></div></blockquote>""",
    "labelled-table": """<div style="margin:20px"><div class="smallfont">Quote:</div><table><tr><td class="alt2">
        <div>Originally Posted by <strong>Ann</strong> <a href="showthread.php?p=7#post7"><img alt="View Post"></a></div>
        <div style="font-style:italic">Hers</div></td></tr></table></div>""",
    "boxes": """<div class="bbcode_container"><div class="bbcode_quote"><div class="quote_container">
        <div class="bbcode_postedby">Originally Posted by <strong>Ann</strong></div><div class="message">Hers</div>
        </div></div></div>""",
    "aside": """<aside class="quote" data-username="Ann"><div class="title"><img alt=""> Ann:</div>
        <blockquote><p>Hers</p></blockquote></aside>""",
    "dated": """<blockquote class="ipsQuote"><div class="ipsQuote_citation">On 3/14/2021 at 9:15 AM, Ann said:</div>
        <div class="ipsQuote_contents"><p>Hers</p></div></blockquote>""",
    "hours-ago": "<blockquote><div>2 hours ago, Ann said:</div><div><p>Hers</p></div></blockquote>",
    "author-link": """<blockquote class="Quote"><div class="QuoteAuthor"><a href="/profile/Ann">Ann</a> said:</div>
        <div class="QuoteText">Hers</div></blockquote>""",
    "two-rows": """<table><tr><td><span class="genmed"><b>Ann wrote:</b></span></td></tr>
        <tr><td class="quote">Hers</td></tr></table>""",
    "unknown-credit-in-a-table": "<table><tr><td>Ann:</td></tr><tr><td class='quote'>Hers</td></tr></table>",
    "heading-before": "<div class='quoteheader'>Quote from: Ann on May 03, 2021, 10:00:00 AM</div><blockquote>Hers</blockquote>",
    "chinese": """<div class="quote"><blockquote><font size="2"><a href="forum.php?goto=findpost&pid=7">
        Ann 发表于 2021-3-14 09:15</a></font><br>Hers</blockquote></div>""",
    "german": "<blockquote><header>Zitat von Ann</header><div>Hers</div></blockquote>",
    "russian": "<div><div>Ann писал(а):</div><div>Hers</div></div>",
    "date-under-the-credit": "<blockquote><cite>Ann wrote:<div>Mon May 03, 2021 10:00 am</div></cite>Hers</blockquote>",
    "profile-in-an-unknown-credit": "<blockquote><cite><a href='/user/2'>Ann</a> ysgrifennodd:<div>3 Mai</div></cite>Hers</blockquote>",
    "unknown-words-in-named-boxes": """<div class="quoteBlock" data-author="Ann"><div class="attribution">Meddai Ann</div>
        <blockquote><div>Hers</div><div class="expand">Ehangu</div></blockquote></div>""",
    "named-heading-before": "<div class='quotetitle'>Ann</div><div class='quotecontent'>Hers</div>",
    "named-heading-inside": "<blockquote><div class='quote-user'>Ann</div><p>Hers</p></blockquote>",
    "one-cell": "<table><tr><td class='bbquote'><b>Ann wrote:</b><br><br>Hers</td></tr></table>",
    "span": "<b>Ann wrote:</b><br><span class='post_quote'>Hers</span><br>",
    "between-rules": "<div><div>Quote:</div><div class='quote'><hr><div>Originally Posted by Ann</div><div>Hers</div><hr></div></div>",
    "mention-first": "<blockquote><p><a class='PostMention' href='/d/1/2'>Ann</a> wrote:</p><p>Hers</p></blockquote>",
    "e-mail": "Ann wrote:<br>&gt; Hers<br>",
    "e-mail-ruled": "Ann Wrote:<br>-----------<br>&gt; Hers<br>",
    "e-mail-dated": "On Mon, 3 May 2021 at 10:00, Ann wrote:<br>&gt; Hers<br>",
}  # fmt: skip


@pytest.mark.parametrize("html", QUOTATIONS.values(), ids=QUOTATIONS)
def test_a_quotation_goes_apart_with_its_credit(html):
    body = read(f"{html}Mine")
    assert body.text == "Mine"
    assert [(quote.author, quote.text) for quote in body.quotes] == [("Ann", "Hers")]


def test_nested_quotations_each_keep_their_own_words():
    inner = "<blockquote><cite>Bo wrote:</cite>His</blockquote>"
    body = read(f"Before<blockquote><cite>Ann wrote:</cite>{inner}Hers</blockquote>after")
    assert body.text == "Before\n\nafter"
    assert [(quote.author, quote.text) for quote in body.quotes] == [("Ann", "Hers"), ("Bo", "His")]


@pytest.mark.parametrize("html", QUOTATIONS.values(), ids=QUOTATIONS)
def test_a_post_may_be_nothing_but_a_quotation(html):
    body = read(html)
    assert (body.text, [quote.text for quote in body.quotes]) == ("", ["Hers"])


def test_a_mail_may_have_its_quotations_in_boxes():
    body = read("<pre>Ann wrote:\n</pre><blockquote><pre>Hers\n</pre></blockquote><pre>Mine\n-- \nBo</pre>")
    assert (body.text, [(quote.author, quote.text) for quote in body.quotes]) == ("Mine", [("Ann", "Hers")])


def test_a_quotation_knows_where_it_stood():
    body = read("One<blockquote>A<blockquote>B</blockquote></blockquote>Two<blockquote>C</blockquote>")
    assert [(it.text, body.text[: it.offset], it.depth) for it in body.quotes] == [("A", "One", 0), ("B", "One", 1), ("C", "One\n\nTwo", 0)]  # fmt: skip


@pytest.mark.parametrize("name", ["Le Chef", "El Greco", "On Tour"])
def test_a_name_may_begin_with_a_small_word(name):
    assert bare_name(name) == bare_name(f"Posted by {name} on 3 May 2021") == name


def test_a_credit_gives_the_number_of_the_quoted_post():
    assert read(QUOTATIONS["expandable"] + "Mine").quotes[0].source == "7"


@pytest.mark.parametrize(
    "line", ["Ann a écrit :", "Ann schrieb am 03.05.2021 um 10:00:", "Цитата: Ann", "@Ann said:", "Ann ha scritto:"]
)
def test_credits_in_other_languages(line):
    assert is_credit(line)
    assert credited_name(line) == "Ann"


@pytest.mark.parametrize(
    "byline",
    ["by Ann Lee » Mon May 03, 2021 10:00 am", "von Ann Lee am 3. Mai 2021", "Автор: Ann Lee", "Ann Lee, 2 hours ago"],
)
def test_a_name_without_its_byline(byline):
    assert bare_name(byline) == "Ann Lee"
