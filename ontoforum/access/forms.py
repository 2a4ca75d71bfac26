"""Login forms, and the signs by which a page tells a member from a guest."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from ontoforum.pages.document import Document
from ontoforum.urls.actions import is_sign_in, is_sign_out
from ontoforum.urls.normalize import host_of

NAME_TYPES = ("text", "email", "tel")
NAME_WORDS = re.compile(r"user|login|mail|name|nick|auth|account|^log$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class LoginForm:
    """Where a login form is sent, and the fields that it takes."""

    action: str
    fields: list[tuple[str, str]]  # what a browser sends without being asked, such as the form's token
    name_field: str
    password_field: str

    def filled(self, name: str, password: str) -> list[tuple[str, str]]:
        return [*self.fields, (self.name_field, name), (self.password_field, password)]


def find_login_form(document: Document) -> LoginForm | None:
    """The password form that asks for least, as one to register asks for more; of equals, the last, not a header's."""
    forms = [(node, form) for node in document.tree.css("form") if (form := _read(document, node))]
    asked = [(sum(_type(it) in NAME_TYPES for it in node.css("input")), form) for node, form in reversed(forms)]
    return min(asked, key=lambda pair: pair[0])[1] if asked else None


def shows_member(document: Document) -> bool | None:
    """True if the page offers to sign out, False if it only offers to sign in, and None if it does neither."""
    host = host_of(document.url)
    nodes = document.tree.css("a[href], form[action]")
    urls = [document.absolute(node.attributes.get("href") or node.attributes.get("action")) for node in nodes]
    if any(url and is_sign_out(url) for url in urls):
        return True
    offers = any(url and host_of(url) == host and is_sign_in(url) for url in urls)
    return False if offers or find_login_form(document) else None


def _read(document: Document, form: LexborNode) -> LoginForm | None:
    controls = [node for node in form.css("input[name], button[name]") if "disabled" not in node.attributes]
    passwords = [node for node in controls if _type(node) == "password"]
    names = [node for node in controls if _type(node) in NAME_TYPES]
    action = document.absolute(form.attributes.get("action") or document.url)
    # Any other method would put the password into a URL.
    if len(passwords) != 1 or not names or not action or (form.attributes.get("method") or "").lower() != "post":
        return None
    name = _name(next((node for node in names if NAME_WORDS.search(_name(node))), names[0]))
    buttons = [node for node in controls if _type(node) == "submit"][:1]
    sent = [node for node in controls if _type(node) in ("hidden", *NAME_TYPES) or "checked" in node.attributes]
    fields = [
        (_name(node), node.attributes.get("value") or ("on" if _type(node) == "checkbox" else ""))
        for node in (*sent, *buttons)
        if _name(node) != name
    ]
    return LoginForm(action, fields, name, _name(passwords[0]))


def _type(control: LexborNode) -> str:
    return (control.attributes.get("type") or ("submit" if control.tag == "button" else "text")).lower()


def _name(control: LexborNode) -> str:
    return control.attributes.get("name") or ""
