"""Pages that stand in for the one asked for: login walls, challenges, "not found" pages and empty script shells."""

from __future__ import annotations

import re
from typing import Literal

from ontoforum.pages.document import Document

Obstacle = Literal["login_wall", "challenge", "not_found", "needs_script"]

CHALLENGE = re.compile(
    r"just a moment|checking (?:your browser|if the site)|verify(?:ing)? (?:that )?you(?:'re| are) (?:a )?(?:human|not)|"
    r"not a (?:ro)?bot|are you (?:a )?(?:human|robot)|attention required|security check|ddos|captcha|unusual traffic|"
    r"(?:have|has) been blocked|proof.of.work|kein (?:ro)?bot|pas un robot|no eres un robot|не робот|人机验证|安全验证",
    re.IGNORECASE,
)
NOT_FOUND = re.compile(
    r"\b404\b|not (?:be )?found|(?:does not|doesn.t|no longer) exists?|(?:been|was) (?:deleted|removed)|no such (?:thread|topic)|"
    r"(?:invalid|no) (?:thread|topic|forum) specified|(?:either )?missing or|no longer available|incorrect or outdated|"
    r"nicht gefunden|existiert nicht|introuvable|n.existe (?:pas|plus)|no existe|no (?:se ha )?encontrad|não (?:existe|encontrad)|"
    r"non (?:esiste|trovat)|niet gevonden|bestaat niet|nie istnieje|не найден|не существует|不存在|见つかりません|見つかりません|"
    r"存在しません|không (?:tồn tại|tìm thấy)",
    re.IGNORECASE,
)
MUST_SIGN_IN = re.compile(
    r"(?:must|need to|have to|requires? you to|please) (?:be )?(?:\w+ (?:and|or) )?(?:log|sign)(?:ged|ed)?.?in|members only|"
    r"(?:not have|no) permission|not (?:authori[sz]ed|allowed) to|login required|anmeld|angemeldet|connect|inicia|войти|登录|ログイン",
    re.IGNORECASE,
)
NOT_TO_READ = re.compile(r"\W*(?:in order )?to (?:post|reply|comment|create|vote)", re.IGNORECASE)
SHORT_PAGE = 1500  # characters; a challenge or an error says little
EMPTY_PAGE = 200


def find_obstacle(document: Document) -> Obstacle | None:
    """Ask this only of a page that shows no posts and no list: a post may well be about any of these."""
    text = _main_text(document)
    headline = f"{document.window_title} {document.heading}"
    links = len(document.tree.css("a[href]"))
    if CHALLENGE.search(headline) or (len(text) < SHORT_PAGE and links < 10 and CHALLENGE.search(text)):
        return "challenge"
    if NOT_FOUND.search(headline) or (len(text) < SHORT_PAGE and NOT_FOUND.search(text)):
        return "not_found"
    asks = any(not NOT_TO_READ.match(text, found.end()) for found in MUST_SIGN_IN.finditer(text))
    outline = document.outline
    fields = [element for element in outline.elements if element.tag == "input" and element.get("type") == "password"]
    # Many themes have a small login form in the header of every page.
    own_form = any(
        not outline.in_margin(field) and not any(it.tag == "header" for it in field.lineage()) for field in fields
    )
    if len(text) < 2 * SHORT_PAGE and (
        (own_form and (asks or len(text) < SHORT_PAGE // 3)) or (asks and len(text) < SHORT_PAGE // 3)
    ):
        return "login_wall"
    if document.has_scripts and len(document.visible_text) < EMPTY_PAGE and links < 3:
        return "needs_script"
    return None


def _main_text(document: Document) -> str:
    outline = document.outline
    return " ".join(
        piece.text for piece in outline.pieces if not piece.element.link and not outline.in_margin(piece.element)
    )
