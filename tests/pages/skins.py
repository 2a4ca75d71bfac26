"""One conversation in the manner of forum software that neither the recordings nor the generator have.

The markup was written from memory for these tests. None of it is a copy of a real page.
"""
# ruff: noqa: E501

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from tests.pages.older_skins import OLDER_SKINS

TITLE = "Squeaky brakes after rain"
URL = "http://club.test/forum/thread/4711"


@dataclass(frozen=True)
class Said:
    name: str
    at: datetime
    text: str
    is_guest: bool = False


TALK = [
    Said(name, datetime(2021, 3, day, hour, 15, tzinfo=UTC), text, name == "passer by")
    for name, day, hour, text in [
        ("Marta", 14, 9, "My rear brake squeals whenever the road is wet. The pads are nearly new, so what else can it be?"),
        ("old_spoke", 15, 11, "Clean the rim with alcohol first, and then toe the pads in by about a millimetre."),
        ("passer by", 16, 18, "Mine did the same until I sanded the glaze off the pads."),
        ("Marta", 17, 7, "That worked, thanks!"),
        ("Jo Lindqvist", 19, 20, "For the record, softer compounds are quieter in the wet but wear out much sooner."),
    ]
]  # fmt: skip

# Each skin is the frame around the posts, a member's name, a guest's name, and one post.
SKINS = {
    "xenforo": (
        '<div class="block-body js-replyNewMessageContainer">{}</div>',
        '<a href="/members/{slug}.{uid}/" class="username" itemprop="name">{name}</a>',
        '<span class="username" itemprop="name">{name}</span>',
        """<article class="message message--post" data-author="{name}" id="js-post-{id}"><span id="post-{id}"></span>
        <div class="message-inner"><div class="message-cell message-cell--user"><section class="message-user">
        <div class="message-avatar"><span class="avatar"><span>{initial}</span></span></div>
        <div class="message-userDetails"><h4 class="message-name">{who}</h4><h5 class="userTitle">{role}</h5></div>
        <div class="message-userExtras"><dl class="pairs"><dt>Joined</dt><dd>Jan {uid}, 2015</dd></dl>
        <dl class="pairs"><dt>Messages</dt><dd>1,{uid}04</dd></dl></div></section></div>
        <div class="message-cell message-cell--main"><header class="message-attribution"><ul><li>
        <a href="/threads/x.4711/post-{id}" rel="nofollow"><time datetime="{at:%FT%T+0000}">{at:%b %d, %Y}</time></a></li>
        </ul><ul><li><a href="/threads/x.4711/post-{id}" rel="nofollow">#{n}</a></li></ul></header>
        <div class="message-content"><div class="message-userContent"><article class="message-body">
        <div class="bbWrapper">{text}</div><div class="js-selectToQuoteEnd">&nbsp;</div></article></div>
        <div class="message-lastEdit">Last edited: <time datetime="2021-04-0{n}T10:00:00+0000">Apr {n}, 2021</time></div>
        <aside class="message-signature"><div class="bbWrapper">{signature}</div></aside></div>
        <footer><div class="reactionsBar"><a href="/posts/{id}/reactions"><bdi>Tove</bdi> and <bdi>Ravi</bdi></a></div>
        </footer></div></div></article>""",
    ),
    "vbulletin-3": (
        '<div id="posts">{}</div>',
        '<a class="bigusername" href="member.php?u={uid}">{name}</a>',
        "{name}",
        """<div align="center"><div class="page"><div id="edit{id}"><table id="post{id}" class="tborder"><tr>
        <td class="thead"><a name="post{id}"><img src="post_old.gif" alt="Old"></a> {at:%m-%d-%Y, %I:%M %p}</td>
        <td class="thead" align="right">#<a href="showpost.php?p={id}&postcount={n}"><strong>{n}</strong></a></td></tr>
        <tr valign="top"><td class="alt2"><div id="postmenu_{id}">{who}</div><div class="smallfont">{role}</div>
        <div class="smallfont"><div>Join Date: Jan 201{uid}</div><div>Location: Leeds</div><div>Posts: {uid}31</div></div>
        </td><td class="alt1" id="td_post_{id}"><div class="smallfont"><strong>{subject}</strong></div><hr size="1">
        <div id="post_message_{id}">{text}</div><div>__________________<br>{signature}</div></td></tr>
        <tr><td class="alt2"><img src="offline.gif" alt="{name} is offline"></td><td class="alt1">
        <a href="newreply.php?do=newreply&p={id}"><img src="quote.gif" alt="Reply With Quote"></a></td></tr>
        </table></div></div></div>""",
    ),
    "vbulletin-4": (
        '<ol id="posts" class="posts">{}</ol>',
        '<div class="popupmenu"><a class="username offline" href="member.php?{uid}-{slug}"><strong>{name}</strong></a>'
        '<ul class="popupbody"><li><a href="member.php?{uid}-{slug}">View Profile</a></li>'
        '<li><a href="search.php?do=finduser&userid={uid}">View Forum Posts</a></li></ul></div>',
        '<span class="username guest">{name}</span>',
        """<li class="postbitlegacy postcontainer" id="post_{id}"><div class="posthead"><span class="postdate old">
        <span class="date">{at:%m-%d-%Y},&nbsp;<span class="time">{at:%I:%M %p}</span></span></span>
        <span class="nodecontrols"><a name="post{id}" href="showthread.php?4711-x&p={id}#post{id}">#{n}</a></span></div>
        <div class="postdetails"><div class="userinfo"><div class="username_container">{who}</div>
        <span class="usertitle">{role}</span><dl><dt>Join Date</dt><dd>Jan 201{uid}</dd><dt>Posts</dt><dd>{uid}2</dd></dl>
        </div><div class="postbody"><div class="postrow"><h2 class="title icon">{subject}</h2><div class="content">
        <div id="post_message_{id}"><blockquote class="postcontent restore">{text}</blockquote></div></div></div>
        <div class="after_content"><blockquote class="signature restore"><div class="signaturecontainer">{signature}
        </div></blockquote></div></div></div><div class="postfoot"><a href="newreply.php?p={id}">Reply With Quote</a>
        </div></li>""",
    ),
    "vbulletin-5": (
        '<ul class="conversation-list">{}</ul>',
        '<a href="/member/{uid}-{slug}">{name}</a>',
        "{name}",
        """<li data-node-id="{id}" class="b-post js-post"><a class="anchor" name="post{id}"></a><div class="l-row">
        <div class="userinfo b-userinfo"><div class="author h-text-size--14"><strong>{who}</strong></div>
        <div class="usertitle">{role}</div><ul><li><label>Join Date:</label> <span>Jan 201{uid}</span></li></ul></div>
        <div class="b-post__body"><div class="b-media"><a href="/forum/x/4711-y?p={id}#post{id}">#{n}</a>
        <div class="b-post__timestamp"><time itemprop="dateCreated" datetime="{at:%FT%T}">{at:%m-%d-%Y, %I:%M %p}</time>
        </div></div><div class="b-post__content"><div class="js-post__content-text restore" itemprop="text">{text}</div>
        <div class="post-signature restore">{signature}</div></div></div></div>
        <ul class="b-post-controls"><li><span>Likes</span> <span>{n}</span></li></ul></li>""",
    ),
    "discourse-crawler": (
        "{}",
        '<a itemprop="url" href="/u/{slug}"><span itemprop="name">{name}</span></a>',
        '<span itemprop="name">{name}</span>',
        """<div id="post_{n}" itemprop="comment" class="topic-body crawler-post"><div class="crawler-post-meta">
        <span class="creator" itemprop="author">{who} (Real Name {uid})</span><span class="crawler-post-infos">
        <time itemprop="datePublished" datetime="{at:%FT%TZ}" class="post-time">{at:%B %d, %Y, %I:%M%p}</time>
        <meta itemprop="dateModified" content="2021-05-0{n}T10:00:00Z"><span itemprop="position">{n}</span></span></div>
        <div class="post" itemprop="text"><p>{text}</p></div><div itemprop="interactionStatistic">
        <span class="post-likes">{n} Likes</span></div></div>""",
    ),
    "invision": (
        '<div id="elPostFeed"><form action="/x" method="post">{}</form></div>',
        '<a href="/profile/{uid}-{slug}/" title="Go to the profile" class="ipsType_break">{name}</a>',
        "{name}",
        """<a id="comment-{id}"></a><article id="elComment_{id}" class="cPost ipsComment">
        <aside class="ipsComment_author cAuthorPane"><h3 class="ipsType_sectionHead cAuthorPane_author">
        <strong>{who}</strong></h3><ul class="cAuthorPane_info"><li>{role}</li><li>{uid}40 posts</li></ul></aside>
        <div class="ipsColumn"><div id="comment-{id}_wrap" class="ipsComment_content"><div class="ipsComment_meta">
        <ul class="ipsComment_tools"><li><a href="/topic/4711-x/?do=reportComment&comment={id}">Report</a></li></ul>
        <a href="/topic/4711-x/?do=findComment&comment={id}">Posted <time datetime="{at:%FT%TZ}">{at:%B %d, %Y}</time></a>
        </div><div class="cPost_contentWrap"><div data-role="commentContent" class="ipsType_richText"><p>{text}</p>
        <span class="ipsType_light" data-excludequote><strong>Edited <time datetime="2021-04-0{n}T10:00:00Z">April {n},
        2021</time> by {name}</strong><br>typo</span></div>
        <div data-role="memberSignature"><hr><div class="ipsType_light">{signature}</div></div></div></div></div>
        </article>""",
    ),
    "vanilla": (
        '<ul class="MessageList DataList Comments">{}</ul>',
        '<a title="{name}" href="/profile/{slug}" class="PhotoWrap"><img src="/a.png" alt="{name}"></a>'
        '<a href="/profile/{slug}" class="Username">{name}</a>',
        '<span class="Username">{name}</span>',
        """<li class="Item ItemComment" id="Comment_{id}"><div class="Comment"><div class="Item-Header CommentHeader">
        <div class="AuthorWrap"><span class="Author">{who}</span><span class="AuthorInfo"><span class="MItem RoleTitle">
        {role}</span></span></div><div class="Meta CommentMeta"><span class="MItem DateCreated">
        <a href="/discussion/comment/{id}/#Comment_{id}" class="Permalink" rel="nofollow"><time datetime="{at:%FT%T+00:00}">
        {at:%B %Y}</time></a></span><span class="DateUpdated">edited April 2021</span></div></div>
        <div class="Item-BodyWrap"><div class="Item-Body"><div class="Message userContent">{text}</div>
        <div class="Signature UserSignature userContent">{signature}</div></div></div></div></li>""",
    ),
    "phpbb-2": (
        '<table class="forumline"><tr><th>Author</th><th>Message</th></tr>{}</table>',
        "{name}",
        "{name}",
        """<tr><td class="row1" valign="top"><span class="name"><a name="{id}"></a><b>{who}</b></span><br>
        <span class="postdetails">{role}<br><br>Joined: 0{uid} Jan 2005<br>Posts: {uid}7</span></td><td class="row1">
        <table><tr><td><a href="viewtopic.php?p={id}#{id}"><img src="minipost.gif" alt="Post"></a>
        <span class="postdetails">Posted: {at:%a %b %d, %Y %I:%M %p}<span class="gen">&nbsp;</span> Post subject:
        {subject}</span></td><td><a href="posting.php?mode=quote&p={id}"><img src="quote.gif" alt="Quote"></a></td></tr>
        <tr><td colspan="2"><hr></td></tr><tr><td colspan="2"><span class="postbody">{text}<br>_________________<br>
        {signature}</span><span class="gensmall"></span></td></tr></table></td></tr><tr><td class="row1">
        <span class="nav"><a href="#top">Back to top</a></span></td><td class="row1">
        <a href="profile.php?mode=viewprofile&u={uid}"><img src="profile.gif" alt="View user's profile"></a></td></tr>
        <tr><td class="spaceRow" colspan="2"><img src="spacer.gif" alt=""></td></tr>""",
    ),
    "punbb": (
        "{}",
        '<a href="profile.php?id={uid}">{name}</a>',
        "{name}",
        """<div id="p{id}" class="blockpost"><h2><span><span class="conr">#{n}</span>
        <a href="viewtopic.php?pid={id}#p{id}">{at:%F %T}</a></span></h2><div class="box"><div class="inbox">
        <div class="postbody"><div class="postleft"><dl><dt><strong>{who}</strong></dt><dd class="usertitle">
        <strong>{role}</strong></dd><dd><span>Registered: 2015-01-0{uid}</span></dd></dl></div><div class="postright">
        <h3>{subject}</h3><div class="postmsg"><p>{text}</p><p class="postedit"><em>Last edited by {name}
        (2021-04-0{n} 10:00:00)</em></p></div><div class="postsignature postmsg"><hr><p>{signature}</p></div></div></div>
        </div><div class="postfoot"><p><span>Offline</span></p></div></div></div>""",
    ),
    "discuz": (
        '<div id="postlist">{}</div>',
        '<div class="authi"><a href="space-uid-{uid}.html" class="xw1">{name}</a></div>',
        '<a href="javascript:;">{name} <em>10.1.2.x</em></a>',
        """<div id="post_{id}"><table id="pid{id}" class="plhin"><tr><td class="pls" rowspan="2"><div class="pi">{who}</div>
        <div class="p_pop" style="display: none"><dl><dt>注册时间</dt><dd>2015-1-{uid}</dd></dl></div>
        <p><em><a href="home.php?mod=spacecp&ac=usergroup&gid=1{uid}">中级会员</a></em></p></td><td class="plc">
        <div class="pi"><strong><a href="forum.php?mod=redirect&goto=findpost&ptid=4711&pid={id}" id="postnum{id}">
        <em>{n}</em><sup>#</sup></a></strong><div class="pti"><div class="authi"><em id="authorposton{id}">发表于
        {at:%F %T}</em><span class="pipe">|</span><a href="forum.php?mod=viewthread&tid=4711&authorid={uid}"
        rel="nofollow">只看该作者</a></div></div></div><div class="pct"><div class="pcb"><div class="t_fsz"><table><tr>
        <td class="t_f" id="postmessage_{id}"><i class="pstatus"> 本帖最后由 {name} 于 2021-4-{n} 10:00 编辑 </i><br><br>
        {text}</td></tr></table></div></div></div></td></tr><tr><td class="plc plm"><div class="sign">{signature}</div>
        </td></tr></table></div>""",
    ),
    "wpforo": (
        '<div class="wpforo-post-list">{}</div>',
        '<a href="/community/profile/{slug}/" title="{name}">{name}</a>',
        "{name}",
        """<div id="post-{id}" class="post-wrap"><div class="wpforo-post"><div class="wpf-left"><div class="author-data">
        <div class="author-name"><span>{who}</span></div><div class="wpf-member-nicename">(@{slug})</div>
        <div class="author-title">{role}</div><div class="author-joined">Joined: {uid} years ago</div></div></div>
        <div class="wpf-right"><div class="wpforo-post-content"><p>{text}</p></div><div class="wpforo-post-signature">
        {signature}</div></div><div class="bottom"><div class="bleft"><span class="wpf-action">Quote</span></div>
        <div class="bright">Posted : {at:%d/%m/%Y %I:%M %p} <a href="/community/postid/{id}/"><i class="fa-link"></i></a>
        </div></div></div></div>""",
    ),
    "kunena": (
        "{}",
        '<a href="/forum/user/{uid}-{slug}" class="kwho-user">{name}</a>',
        '<span class="kwho-guest">{name}</span>',
        """<div class="row message"><div class="col-md-2"><ul class="unstyled profilebox"><li><strong>{who}</strong></li>
        <li>Offline</li><li>{role}</li><li>Posts: {uid}3</li><li>Thank you received: {uid}</li></ul></div>
        <div class="col-md-10"><small class="text-muted"><span title="{at:%d %b %Y %H:%M}">{at:%d %b %Y %H:%M}</span>
        <a href="#{id}" id="{id}" rel="canonical">#{id}</a></small><div class="badger-left"><div class="kmessage">
        <div class="mykmsg-header">Replied by <em>{name}</em> on topic <em>Squeaky brakes after rain</em></div>
        <div class="kmsg">{text}</div></div><div class="ksig"><hr><span>{signature}</span></div></div>
        <div class="kmessage-login"><p>Please <a href="/login">Log in</a> to join the conversation.</p></div></div></div>""",
    ),
    "questions": (
        '<div id="answers">{}</div>',
        '<a href="/users/{uid}/{slug}">{name}</a>',
        "{name}",
        """<a name="{id}"></a><div id="answer-{id}" class="answer"><div class="post-layout"><div class="votecell">
        <button>Up</button><div class="vote-count">{uid}</div></div><div class="answercell">
        <div class="s-prose js-post-body" itemprop="text"><p>{text}</p></div><div class="d-flex"><div class="post-menu">
        <a href="/a/{id}">Share</a> <a href="/posts/{id}/edit">Improve this answer</a></div><div class="post-signature">
        <div class="user-info"><div class="user-action-time"><a href="/posts/{id}/revisions">edited
        <span title="2021-04-0{n} 10:00:00Z">Apr {n}, 2021 at 10:00</span></a></div><div class="user-details">
        <a href="/users/99/tidy">Tidy{n}</a></div></div></div><div class="post-signature"><div class="user-info">
        <div class="user-action-time">answered <span title="{at:%F %TZ}">{at:%b %d, %Y at %H:%M}</span></div>
        <div class="user-details" itemprop="author">{who}<div class="-flair"><span>{uid}21</span></div></div></div></div>
        </div></div></div></div>""",
    ),
    "old-board": (
        "{}",
        '<a href="mailto:{slug}@club.test">{name}</a>',
        "{name}",
        """<a name="{id}"></a><p><font size="2">Posted by <b>{who}</b> on {at:%B %d, %Y at %H:%M:%S}:</font></p>
        <blockquote>{text}</blockquote><hr>""",
    ),
    "flarum-noscript": (
        '<noscript id="flarum-content"><div class="container"><div>{}</div></div></noscript>',
        "{name}",
        "{name}",
        """<article><div class="PostUser"><h3 class="PostUser-name">{who}</h3></div>
        <div class="Post-body"><p>{text}</p></div></article><hr>""",
    ),
}
SIGNATURES = {
    "Marta": "Two wheels are better than four, in any weather",
    "old_spoke": "1987 tourer, 2004 tandem, and a shed full of parts",
    "Tove": "Ask me about dynamo lamps",
}


def thread_page(skin, talk=TALK):
    frame, member, guest, post = (SKINS | OLDER_SKINS)[skin]
    names = list(dict.fromkeys(said.name for said in talk))
    posts = []
    for number, said in enumerate(talk, 1):
        values = {
            "name": said.name,
            "initial": said.name[0].upper(),
            "slug": said.name.lower().replace(" ", "-"),
            "uid": names.index(said.name) % 9 + 1,
            "id": 90210 + 7 * number,
            "n": number,
            "at": said.at,
            "epoch": int(said.at.timestamp()),
            "text": said.text,
            "opening": " ".join(said.text.split()[:4]),
            "role": "Guest" if said.is_guest else "Senior Member",
            "subject": TITLE if number == 1 else f"Re: {TITLE}",
            "signature": SIGNATURES.get(said.name, "Ride safe"),
        }
        shown = re.sub(r"\[\[(.*?)\]\]", r"\1" if said.name in SIGNATURES else "", post, flags=re.DOTALL)
        posts.append(shown.format(who=(guest if said.is_guest else member).format(**values), **values))
    return framed(frame.format("".join(posts)))


def framed(content):
    return f"""<!DOCTYPE html><html lang="en"><head><title>{TITLE} - Cycling Club</title></head><body>
    <div id="top"><a href="/">Cycling Club</a> <a href="/login">Log in</a> <a href="/search">Search</a></div>
    <div class="breadcrumb"><a href="/forum/">Forums</a> &gt; <a href="/forum/board/3">Workshop</a></div>
    <h1>{TITLE}</h1>{content}<div id="footer">All times are GMT. <a href="/contact">Contact us</a></div></body></html>"""
