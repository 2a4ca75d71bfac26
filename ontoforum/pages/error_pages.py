"""Pages in place of the one asked for: login walls, gates, challenges, "not found" pages and empty script shells."""

import re

from ontoforum.pages.document import Document
from ontoforum.pages.layout.date_spans import find_date_spans
from ontoforum.urls.actions import is_action, is_sign_in
from ontoforum.urls.normalize import address, host_of
from ontoforum.urls.states import Problem

CHALLENGE = re.compile(
    r"just a moment|checking (?:your browser|if the site)|"
    r"verify(?:ing)? (?:that )?you(?:'re| are) (?:a )?(?:human|not)|"
    r"not a (?:ro)?bot|are you (?:a )?(?:human|robot)|attention required|security check|ddos|captcha|unusual traffic|"
    r"(?:have|has) been blocked|proof.of.work|kein (?:ro)?bot|pas un robot|no eres un robot|не робот|人机验证|安全验证",
    re.IGNORECASE,
)
NOT_FOUND = re.compile(
    r"\b404\b|not (?:be )?found|(?:does not|doesn.t|no longer) exists?|(?:been|was) (?:deleted|removed)|"
    r"no such (?:thread|topic)|"
    r"(?:invalid|no) (?:thread|topic|forum) specified|(?:either )?missing or|no longer available|incorrect or outdated|"
    r"nicht gefunden|existiert nicht|introuvable|n.existe (?:pas|plus)|"
    r"no existe|no (?:se ha )?encontrad|não (?:existe|encontrad)|"
    r"non (?:esiste|trovat)|niet gevonden|bestaat niet|nie istnieje|"
    r"не найден|не существует|不存在|找不到|見つかりません|"
    r"存在しません|không (?:tồn tại|tìm thấy)",
    re.IGNORECASE,
)
MUST_SIGN_IN = re.compile(
    r"(?:must|need to|have to|requires? you to|please) (?:be )?(?:\w+ (?:and|or) )?(?:log|sign)(?:ged|ed)?.?in|"
    r"members only|try (?:logg|sign)ing in|(?:log|sign).?in to (?:view|see|read|access|continue)|"
    r"(?:not have|no) permission|not (?:authori[sz]ed|allowed) to|login required|anmeld|angemeldet|"
    r"(?:vous|être) connect|connectez|inici\w+ sesión|войти|войдите|登录|ログイン|đăng nhập",
    re.IGNORECASE,
)
GATE = re.compile(
    r"(?:are you|you are|you.re|must be|I am|I.m) (?:at least |over |aged? )?(?:18|21|of legal age|an adult)|"
    r"adults only|age (?:check|verification|gate)|(?:confirm|verify) your age|date of birth to|"
    r"(?:agree|accept|consent)\b[^.]{0,80}\b(?:to|before you) (?:continue|enter|proceed|view|read)|volljährig|"
    r"mayor de edad|maior de idade|maggiorenne|êtes.vous majeur|\b18 ?(?:Jahre|ans|años|anos|anni|jaar|lat|лет|tuổi)|"
    r"18 ?[歳岁歲]",
    re.IGNORECASE,
)
COOKIES = re.compile(r"cookie|куки|ciasteczk|çerez|クッキー|쿠키", re.IGNORECASE)
CONSENT = re.compile(
    r"accept|agree|consent|akzeptier|zustimm|einwillig|acept|aceit|accett|akkoord|akcept|zgadzam|kabul|"
    r"принять|согла[сш]|同意|接受|동의",
    re.IGNORECASE,
)
BANNED = re.compile(r"\bban(?:ned|ni)?\b|block|gesperrt|bloqu|забан|заблок|封禁", re.IGNORECASE)
OUT_OF_ORDER = re.compile(
    r"maintenance|(?:currently|temporarily) (?:unavailable|offline|closed|disabled)|"
    r"(?:sql|database|fatal|server) error|too many connections|query failed|sqlstate|uncaught exception|"
    r"(?:table|relation|column) ['\"`]\S+ (?:does not|doesn.t) exist|wartung|mantenimiento|manutenção|manutenzione|"
    r"onderhoud|техническ\w+ работ|维护|メンテナンス",
    re.IGNORECASE,
)
NOT_TO_READ = re.compile(r"\W*(?:in order )?to (?:post|reply|comment|create|vote)", re.IGNORECASE)
SHORT_PAGE = 1500  # characters; a challenge or an error says little
TERSE_PAGE = 500
FEW_LINKS = 3  # fewer than any forum has around its pages
EMPTY_PAGE = 200
FEW_DATES = 2  # an error page may show the time, and a member's last visit
POST_MARKUP = '[itemtype$="/Comment"], [itemtype$="/DiscussionForumPosting"], [itemtype$="/Question"]'


def find_obstacle(document: Document) -> Problem | None:
    """The obstacle that a page presents. Ask only of one with no posts and no list: a post may be about any of them."""
    text = _main_text(document)
    obstacle = _claimed_obstacle(document, text)
    return None if obstacle is None or _has_content(document, text) else obstacle


def invites_to_sign_in(document: Document) -> bool:
    """Whether a refusal is the forum's own page, with a way to sign in. A firewall's or a ban's has none."""
    links = [url for link in document.tree.css("a[href]") if (url := document.absolute(link.attributes["href"]))]
    return len(links) >= FEW_LINKS and any(map(is_sign_in, links)) and not BANNED.search(_main_text(document))


def links_without_scripts(document: Document) -> list[str]:
    """Where an empty shell sends browsers that run no scripts, if that is on its own site."""
    if len(document.visible_text) > TERSE_PAGE:
        return []
    refreshes = (
        it.attributes["content"] or "" for it in document.tree.css('noscript meta[http-equiv="refresh" i][content]')
    )
    hrefs = [content.partition("=")[2].strip("'\" ") for content in refreshes]
    hrefs += [link.attributes["href"] or "" for link in document.tree.css("noscript a[href]")]
    urls = [url for url in map(document.absolute, filter(None, hrefs)) if url and host_of(url) == host_of(document.url)]
    return (
        [url for url in urls if address(url) != address(document.url) and not is_action(url)] if len(urls) < 3 else []
    )


def _claimed_obstacle(document: Document, text: str) -> Problem | None:
    headline = f"{document.window_title} {document.heading}"
    links = len(document.tree.css("a[href]"))
    is_short = len(text) < SHORT_PAGE
    if CHALLENGE.search(headline) or (is_short and links < 10 and CHALLENGE.search(text)):
        return Problem.CHALLENGE
    if (
        len(text) < TERSE_PAGE
        and OUT_OF_ORDER.search(text)
        and (links < FEW_LINKS or OUT_OF_ORDER.search(text.replace(document.heading, "")))
    ):
        return Problem.ERROR_PAGE
    if NOT_FOUND.search(headline) or (is_short and NOT_FOUND.search(text)):
        return Problem.NOT_FOUND
    if len(text) < 2 * SHORT_PAGE and _is_wall(document, text):
        return Problem.LOGIN_WALL
    if is_short and (GATE.search(text) or (links < 10 and _asks_for_consent(document, text))):
        return Problem.GATE
    if document.has_scripts and len(document.visible_text) < EMPTY_PAGE and links < 3:
        return Problem.NEEDS_SCRIPT
    return None


def _asks_for_consent(document: Document, text: str) -> bool:
    """Whether a page is about cookies, and has a control that accepts them. A banner stands in the margin."""
    controls = document.tree.css('button, input[type="submit"], a[href]')
    labels = (it.text() or it.attributes.get("value") or "" for it in controls)
    return COOKIES.search(text) is not None and any(map(CONSENT.search, labels))


def _is_wall(document: Document, text: str) -> bool:
    demands = [not NOT_TO_READ.match(text, found.end()) for found in MUST_SIGN_IN.finditer(text)]
    outline = document.outline
    fields = [element for element in outline.elements if element.tag == "input" and element.get("type") == "password"]
    # Many themes have a small login form in the header of every page.
    has_form = any(
        not outline.in_margin(field) and not any(it.tag == "header" for it in field.lineage()) for field in fields
    )
    is_terse = len(text) < TERSE_PAGE
    return (has_form or is_terse) and any(demands) if demands else has_form and is_terse


def _has_content(document: Document, text: str) -> bool:
    """Posts and listings are dated, whatever their words say. So is a sidebar, but that has little text."""
    outline = document.outline
    dates = sum(not outline.in_margin(span.element) for span in find_date_spans(outline))
    return (dates > FEW_DATES and len(text) > TERSE_PAGE) or document.tree.css_first(POST_MARKUP) is not None


def _main_text(document: Document) -> str:
    outline = document.outline
    return " ".join(
        piece.text for piece in outline.pieces if not piece.element.link and not outline.in_margin(piece.element)
    )
