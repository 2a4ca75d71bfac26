import re

import pytest

from ontoforum.pseudonyms.contacts import without_contacts
from ontoforum.pseudonyms.report import subject_words
from tests.pseudonyms.redacting import POST, expected, hidden_text, pseudonyms_of

MEMBERS = {
    "Ann",
    "Ann Lee",
    "quorble_k",
    "张三",
    "Summer",
    "user",
    "email",
    "X",
    "the",
    "Edwin Marsh",
    "~Vex~",
    "The One",
}
STRICT = pseudonyms_of({*MEMBERS, "Wilma Quenneville", "Mark Zöller"})


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("Ann Lee and Ann's cat, not Annabel", "{Ann Lee} and {Ann}'s cat, not Annabel"),
        ("QUORBLE K, quorble.k and vex", "{quorble_k}, {quorble_k} and {~Vex~}"),
        ("Ann, Lee", "{Ann}, {Lee}"),
        ("谢谢张三你好", "谢谢{张三}你好"),
        ("Summer says that it is summer", "{Summer} says that it is summer"),
        ("The One is the one", "{The One} is the one"),
        ("X marks the spot", "X marks the spot"),
        ("as Wilma and Quenneville say, and Mark Zoeller", "as {Wilma} and {Quenneville} say, and {Mark Zöller}"),
        ("Mark the spot with a mark", "Mark the spot with a mark"),
        ("I met Mark and Ann Thrupp", "I met {Mark} and {Ann}"),
        ("WilmaQuenneville_fence.png, quorble_k-2.pdf", "{Wilma Quenneville}_fence.png, {quorble_k}-2.pdf"),
        ("http://e.test/wquenneville/Wilma%20Quenneville.png", "http://e.test/{Quenneville}/{Wilma Quenneville}.png"),
        ("f.test/t/7 and https://web.archive.org/web/1/http://f.test/t/7", "[permalink] and [permalink]"),
        ("Regards, Edwin", "Regards, {Edwin Marsh}"),
        ("@Ann: a@b.org, says user", "@{Ann}: [email], says {user}"),
        ("see http://f.test/t/7#p2 and http://else.test/7.", "see [permalink] and http://else.test/7."),
    ],
)
def test_names_in_running_text(text, hidden):
    assert hidden_text(STRICT, text, author="Edwin Marsh") == expected(hidden)


@pytest.mark.parametrize(
    "hidden",
    [
        *("Hi {Ottilie},\nit works.", "hi {john}, try this", "Dear Dr. {Thrupp}:", "Hello {Will} and {Ottilie}!"),
        *("Thanks a lot, {Ottilie}.", "{Nick}, try this", "my name is {Ottilie} and I dig", "Hallo {Jürgen},"),
        *("It works.\n\nBest regards,\n{Ottilie Thrupp}\nGardens Ltd", "Cheers\n{Bill}", "It works. -{Nick} p.s. no"),
        *("It works.\n- {Mark}\nOn Monday", "It works.\n\n{Ottilie}", "It works, thanks. {Steve}", "Привет, {Иван}!"),
        *(
            "On Monday, {Ottilie Thrupp} wrote:",
            "From: {Ottilie Thrupp}",
            "Looking forward. Regards {Quorra}",
            "{Mark}\nIt is attached.",
        ),
        *("/home/{qvarn}/a.log and ls: {qvarn} staff", "/Users/{hunter}/x for a hunter", r"C:\Users\{Bo Ek}\x"),
        *(
            "{qvarn}@box:~$ ls",
            "[{qvarn}@box src]$ ls",
            "{qvarn}@box src % ls",
            "box:src {qvarn}$ ls",
            "ssh {qvarn}@box",
            "{qvarn}@box (src): ls",
        ),
        *("{Ottilie}s-MacBook-Pro", "http://e.test/~{qvarn}/x", "https://github.com/{qvarn}/beans"),
    ],
)
def test_a_name_is_known_by_its_place(hidden):
    assert hidden_text(pseudonyms_of(), re.sub("[{}]", "", hidden)) == expected(hidden)


@pytest.mark.parametrize(
    "text",
    [
        *("Hi all,\nHello World. Thanks Everyone!", "Hi, Thanks for that.", "Thanks,\nSolved", "It works.\n\nFinally"),
        *("Well, it works", "- Water daily\n- Mulch", "Will it work? I am Sorry", "thanks to Linux, it works"),
        *(
            "pi@raspberrypi:~$ ls /home/user/x",
            "http://e.test/home/news",
            "https://github.com/apple/swift",
            "icon@2x.png",
            "Thanks\n\nRadio.txt",
            "I love Plotwise",
        ),
    ],
)
def test_other_words_in_those_places_stay(text):
    assert hidden_text(pseudonyms_of(), text) == text


def test_a_nickname_that_one_post_signs_with_is_hidden_in_the_others():
    pseudonyms = pseudonyms_of(posts=[{"text": "Done.\n\nCiao,\nQuorra"}])
    assert hidden_text(pseudonyms, "That was Quorra's idea") == expected("That was {Quorra}'s idea")


def used_by_three(title=None, text="It does not start"):
    return [{"author": author, "title": title, "text": text} for author in ("Ann", "Edwin", "Wilma")]


@pytest.mark.parametrize(
    ("posts", "name"),
    [(used_by_three("Plotwise crashes"), None), (used_by_three(text="I use Plotwise daily"), "Plotwise Community")],
    ids=["in-titles", "in-the-forums-name"],
)
def test_an_account_that_is_named_after_the_subject_does_not_replace_it(posts, name):
    pseudonyms = pseudonyms_of({"Plotwise", "Plotwise Team"}, posts, name=name)
    hidden = pseudonyms.applied_to(POST | {"author": "Plotwise", "title": "Plotwise 2", "text": "Get plotwise_2.zip"})
    assert (hidden["author"], hidden["title"]) == (expected("{Plotwise}"), "Plotwise 2")
    assert (hidden["text"], list(subject_words(pseudonyms))) == ("Get plotwise_2.zip", ["Plotwise"])
    overruled = pseudonyms_of({"Plotwise"}, posts, name=name, hide=["plotwise"])
    assert hidden_text(overruled, "Get Plotwise") == expected("Get {Plotwise}")


@pytest.mark.parametrize(
    "posts",
    [used_by_three(text="Quorble knows best"), used_by_three("For Quorble", "Hi Quorble, please help")],
    ids=["much-spoken-of", "addressed-in-titles"],
)
def test_a_well_known_member_is_no_subject(posts):
    assert hidden_text(pseudonyms_of({"Quorble"}, posts), "like Quorble") == expected("like {Quorble}")


@pytest.mark.parametrize("listed", ["Zoë Quorble", "Zoe\u0308 Quorble", "Zoë\u00a0Quorble", "Zoë  Quorble"])
def test_a_listed_name_has_one_pseudonym_however_it_was_typed(listed):
    pseudonyms = pseudonyms_of(set(), [], hide=[listed])
    assert hidden_text(pseudonyms, "like Zoë Quorble") == expected("like {Zoë Quorble}")


def test_a_name_that_the_forum_uses_as_a_word_is_hidden_only_where_it_is_a_name():
    pseudonyms = pseudonyms_of({"compost"}, used_by_three(text="Add some compost"))
    post = {
        "html": "<cite>compost wrote:</cite> More compost",
        "quotes": [{"author": "compost", "text": "More compost"}],
    }
    assert pseudonyms.applied_to(POST | post)["html"] == expected("<cite>{compost} wrote:</cite> More compost")
    assert hidden_text(pseudonyms, "@compost: use compost") == expected("@{compost}: use compost")


@pytest.mark.parametrize(
    ("markup", "text", "hidden"),
    [
        ('It works<hr>Thrupp Ltd, <a href="http://thrupp.test/">my site</a>', "It works", "It works<hr><a></a>"),
        ("<pre>It works\n-- \n12 Bean Street</pre>", "It works", "<pre>It works</pre>"),
        ('See <a href="../t/7">/t/7</a> <img src="/up/7.png">', "See /t/7", "See <a>[permalink]</a> <img>"),
    ],
)
def test_the_markup_has_no_signature_and_no_way_back(markup, text, hidden):
    assert STRICT.applied_to(POST | {"html": markup, "text": text})["html"] == hidden


def test_a_concept_does_not_spell_out_a_name():
    concepts = [{"label": "summer", "words": words} for words in (["Summer"], ["Summer", "summers"])]
    assert STRICT.applied_to(POST | {"concepts": concepts})["concepts"] == [{"label": "summer", "words": ["summers"]}]


@pytest.mark.parametrize(
    "contact",
    [
        *("a.b+c@mail.example.org", "ab [at] example [dot] org", "me at example dot org", "qbk at example.org"),
        *("+44 (0)20 7946 0000", "+12025550123", "0049 30 901820", "(202) 555-0123", "202.555.0123"),
        *("07700 900123", "030 / 9018 2000", "06 39 98 12 34", "8 (900) 555-01-23", "13800138000"),
        *("203.0.113.77", "10.0.0.12", "2001:db8::8a2e:370:7334"),
    ],
)
def test_contacts_are_replaced(contact):
    assert re.fullmatch(r"Reach me: \[(email|phone|ip)\]\.", without_contacts(f"Reach me: {contact}.", "en"))


@pytest.mark.parametrize(
    "text",
    [
        *(
            "look at example.org",
            "hosted at example.org",
            "2024-03-31 10:15",
            "01.02.2020 10 h",
            "0.123456789",
            "v1.2.3",
        ),
        *("100 200 3000", "+15 20 volts", "00 12 34 56 78", "http://e.test/?id=0123456789", "5 @ 3.50"),
        *("127.0.0.1", "255.255.255.0", "2.4.0.1", "version 51.0.27.79", "std::add::bad", "12:00:04.030108-0700"),
    ],
)
def test_other_numbers_stay(text):
    assert without_contacts(text, "en") == text


def test_a_number_of_any_shape_is_a_phone_after_a_word_that_says_so():
    assert without_contacts("Tel. 555 0123, or call me at 5550123", "en") == "Tel. [phone], or call me at [phone]"
