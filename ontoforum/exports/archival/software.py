"""Naming a forum's software, for an archive's metadata. Nothing in a crawl depends on it."""

import re

# What each leaves in the markup of its pages. Posts may well talk about any of them, so a bare name is no evidence.
TRACES = {
    "phpBB": (b'<body id="phpbb"', b">phpBB</a>&reg;", b">phpBB</a> &copy;"),
    "vBulletin": (b"/vbulletin_global.js", b"/vbulletin-core.js"),
    "XenForo": (b'<html id="XF"', b'<html id="XenForo"'),
    "Invision Community": (b'<body class="ipsApp', b"<body class='ipsApp", b"<body id='ipboard_body'"),
    "Simple Machines Forum": (b"var smf_scripturl",),
    "MyBB": (b"var my_post_key",),
    "Discourse": (b'id="data-discourse-setup"',),
    "Flarum": (b'<div id="flarum-loading"',),
    "NodeBB": (b"/assets/nodebb.min.js",),
    "Vanilla": (b'<body id="vanilla_',),
    "bbPress": (b'<div id="bbpress-forums"',),
    "WoltLab Suite": (b"var WCF_PATH",),
    "FluxBB or PunBB": (b'<div id="punwrap"', b'<div id="brd-wrap"'),
    "django-machina": (b"/machina.board_theme", b"/machina.min.js"),
}
_GENERATOR = re.compile(rb"""<meta\s[^<>]{0,300}name=["']?generator[^<>]{0,300}>""", re.IGNORECASE)
_CONTENT = re.compile(rb"""content=["']([^"'<>]{1,100})""", re.IGNORECASE)


def software_of(body: bytes) -> str | None:
    """The software that made a page, by its traces or else by its generator tag."""
    for name, traces in TRACES.items():
        if any(trace in body for trace in traces):
            return name
    tag = _GENERATOR.search(body)
    content = tag and _CONTENT.search(tag[0])
    return content[1].decode(errors="replace").strip() if content else None
