"""The accounts that a text shows: in home folders, shell prompts, the names of machines and links to repositories."""

import re
from collections.abc import Iterator

import regex

from ontoforum.pseudonyms.spelling import key_of, lines_with

# Accounts that say nothing of a person, and what stands in for one in instructions.
_NOBODY = """user users username login name me you your yourname yourusername myname myuser myusername root admin
administrator guest public shared default all pi ubuntu debian vagrant ec2user git www app dev test home foo xxx xxxx
xxxxx runner deploy builduser linuxbrew media"""
NOBODY = frozenset(_NOBODY.split())

_LOGIN = r"\w[\w.-]{0,31}+"
_LOGINS = regex.compile(
    rf"""/(?=home/|Users/|run/media/) (?<!://[^/\s]{{1,255}}/) (?:run/)?\w+/ (?P<login>{_LOGIN})
    | (?:^|[\s/'"=(]) ~ (?P<login>{_LOGIN}) (?=/)
    | (?i: (?:\\|:/)Users | Documents\ and\ Settings ) [\\/]+ (?P<login>{_LOGIN} (?:\ {_LOGIN}(?=[\\/>]))? )
    | (?<![\w.+-]) (?P<login>{_LOGIN}) @[\w.-]++  # ann@box:~$, [ann@box src]$ and ann@box src %
      (?= [: ]\ ?(?:MINGW\d\d\ )?[~/] | [ :][^\s\]]{{0,60}}\ ?\]?[$#%>](?!\w) | [$#%]\s | \ \([^)\n]{{1,60}}\)[:$#%>] )
    | \b(?:ssh|scp|sftp|rsync)\ (?:\S+\ ){{0,6}}? (?P<login>{_LOGIN}) @
    | (?<![\w.-]) [\w.-]++:[^\n:$]{{1,40}}\ (?P<login>{_LOGIN}) \$(?!\S)  # box:src ann$
    | \b(?P<login>\p{{L}}{{2,30}}?) ['’]?s-(?:MacBook|MBP|iMac|Mac|iPhone|iPad|Air|PC)\b
    """,
    regex.VERBOSE,
)
_SIGN_OF_A_LOGIN = re.compile(r"/home/|[\\/][Uu]sers[\\/]|and Settings|/media/|~\w|@\w|\$(?!\S)|s-[MiAP]")
_OWNER = re.compile(
    r"(?:github\.com|gitlab\.com|bitbucket\.org|githubusercontent\.com)[/:]([\w-]+)"
    r"|//([\w-]+)\.(?:git(?:hub|lab)\.io|wordpress\.com|blogspot\.|tumblr\.com)"
)


def logins_in(text: str) -> Iterator[str]:
    r"""
    >>> list(logins_in(r"qv@box:~$ ls /home/pi /Users/ann/x C:\Users\Bo Ek\y"))
    ['qv', 'ann', 'Bo Ek']
    """
    for start, end in lines_with(_SIGN_OF_A_LOGIN, text):
        logins = (found["login"].rstrip(".-") for found in _LOGINS.finditer(text[start:end]))
        yield from (login for login in logins if key_of(login) not in NOBODY and not login.isdecimal())


def owners_in(text: str) -> list[str]:
    """The accounts in links to repositories and blogs. They may be a project's as well as a person's."""
    return ["".join(found) for found in _OWNER.findall(text)] if "//" in text or "git" in text else []
