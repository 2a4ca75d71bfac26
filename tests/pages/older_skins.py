"""More skins for `skins.py`, most of them laid out with tables and few names. Also written from memory."""
# ruff: noqa: E501

# What stands in [[double brackets]] is shown only for an author with a signature.
OLDER_SKINS = {
    "font-tags": (
        '<table border="0" cellspacing="1"><tr><td bgcolor="navy"><b><font size="2">Author</font></b></td><td bgcolor="navy"><b><font size="2">Topic</font></b></td></tr>{}</table>',
        '<a href="pop_profile.asp?mode=display&id={uid}" title="View the profile"><b><span class="spnMessageText">{name}</span></b></a>',
        '<b><span class="spnMessageText">{name}</span></b>',
        """<tr><td bgcolor="gainsboro" valign="top"><p><font size="2">{who}</font><br><font size="1"><small>{role}</small></font></p>
        <p><font size="1"><small>United Kingdom</small></font><br><font size="1"><small>{uid}41 Posts</small></font></p></td>
        <td bgcolor="gainsboro" valign="top"><a name="{id}"></a><table width="100%"><tr><td valign="top"><img src="icon_posticon.gif">
        <font size="1">Posted&nbsp;-&nbsp;{at:%m/%d/%Y}&nbsp;:&nbsp;{at:%H:%M:%S}</font>&nbsp;<a href="post.asp?method=ReplyQuote&REPLY_ID={id}"><img src="reply.gif" alt="Reply with Quote"></a>
        <hr noshade size="1"></td></tr><tr><td valign="top" height="100%"><font size="2"><span class="spnMessageText" id="msg">{text}</span></font></td></tr>
        [[<tr><td valign="bottom"><hr noshade size="1"><font size="2"><span class="spnMessageText">{signature}</span></font></td></tr>]]
        <tr><td valign="bottom" align="right"><a href="#top"><img src="up.gif" alt="Go to Top of Page"></a></td></tr></table></td></tr>""",
    ),
    "one-cell": (
        '<table width="95%"><tr bgcolor="navy"><td><font size="1"><b>Author</b></font></td><td><font size="1"><b>Topic</b></font></td></tr>{}</table>',
        "{name}",
        "{name}",
        """<tr bgcolor="#dedfdf"><td width="18%" valign="top"><a name="{id}"></a><font size="2"><b>{who}</b></font><br><font size="1">{role}</font></td>
        <td><img src="posticon.gif"><font size="1" color="#800080"> posted {at:%m-%d-%Y %I:%M %p} &nbsp;<a href="/cgi/ubbmisc.cgi?action=getbio&UserName={slug}"><img src="profile.gif" alt="Profile"></a>
        <a href="/cgi/postings.cgi?action=editpost&ReplyNum={id}"><img src="edit.gif" alt="Edit"></a></font><hr>
        <font size="2" face="Verdana">{text}[[<p>------------------<br>{signature}</p>]]</font>
        <p align="right"><font size="1">IP: <a href="/cgi/postings.cgi?action=getip&ReplyNum={id}">Logged</a></font></p></td></tr>""",
    ),
    "signature-under-dashes": (
        '<div class="borderwrap">{}</div>',
        '<a href="index.php?showuser={uid}">{name}</a>',
        '<span class="unreg">{name}</span>',
        """<table class="ipbtable"><tr><td valign="middle" class="row2"><a name="entry{id}"></a><span class="normalname">{who}</span></td>
        <td class="row2"><div style="float: left;"><span class="postdetails"><img src="to_post_off.gif" alt="post"> {at:%b %d %Y, %I:%M %p}</span></div>
        <div align="right"><span class="postdetails">Post <a title="Show the link to this post" href="index.php?showtopic=4711&view=findpost&p={id}">#{n}</a></span></div></td></tr>
        <tr><td valign="top" class="post2"><span class="postdetails"><br>{role}<br>Group: Members<br>Posts: {uid}12<br>Joined: {uid}-January 05<br>Member No.: {uid}<br></span></td>
        <td width="100%" valign="top" class="post2" id="post-main-{id}"><div class="postcolor" id="post-{id}">{text}</div>
        [[<br><br>--------------------<br><div class="signature">{signature}</div>]]</td></tr>
        <tr><td class="formbuttonrow"><a href="javascript:scroll(0,0);"><img src="p_up.gif" alt="Go to the top"></a></td><td class="formbuttonrow">
        <a href="index.php?act=Post&CODE=02&qpid={id}"><img src="p_quote.gif" alt="Quote Post"></a></td></tr></table>""",
    ),
    "hcard": (
        '<div class="topic hfeed">{}</div>',
        '<a class="url fn name" href="/user/{uid}-{slug}/" title="View Profile"><span itemprop="name">{name}</span></a>',
        "{name}",
        """<div class="post_block hentry" id="post_id_{id}"><a id="entry{id}"></a><div class="post_wrap"><h3 class="row2"><span class="post_id right">
        <a rel="bookmark" href="/topic/4711-x/#entry{id}">#{n}</a></span><span class="author vcard">{who}</span></h3>
        <div class="author_info"><div class="user_details"><span class="hide" itemprop="name">{name}</span><ul class="basic_info"><p class="desc member_title">{role}</p>
        <li class="group_title">Members</li><li class="post_count desc">{uid}4 posts</li></ul></div></div><div class="post_body">
        <p class="posted_info desc">Posted <abbr class="published" title="{at:%FT%T+00:00}">{at:%d %B %Y - %I:%M %p}</abbr></p>
        <div itemprop="commentText" class="post entry-content">{text}<br><p class="edit"><strong>Edited by {name}, 0{uid} April 2021 - 10:00 AM.</strong></p>
        <div class="ipsLikeBar right" id="rep_post_{id}"><ul class="ipsList_inline"><li class="ipsLikeBar_info"><a href="/user/9-tove/">Tove</a> likes this</li></ul></div></div>
        [[<div class="signature">{signature}</div>]]<ul class="post_controls"><li class="top hide"><a href="#top">Back to top</a></li></ul></div></div></div>""",
    ),
    "signature-box-in-body": (
        '<table class="tableBorder">{}</table>',
        '<span id="userPro{n}" class="msgSideProfile" title="View Drop Down">{name}</span>',
        '<span class="msgSideProfile">{name}</span>',
        """<tr class="msgEvenTableTop"><td valign="top" class="msgEvenTableSide"><a name="{id}"></a>{who}<div id="userProMenu{n}" class="dropDownMenu">
        <a href="member_profile.asp?PF={uid}"><div>Members Profile</div></a><a href="search_form.asp?USR={slug}"><div>Find Members Posts</div></a></div></td>
        <td valign="top" class="msgEvenTableTop"><a href="forum_posts.asp?TID=4711&PID={id}#{id}"><img src="post_icon.png" alt="Direct Link To This Post"></a> Posted: {at:%d %b %Y} at {at:%I:%M%p}</td></tr>
        <tr><td valign="top" class="msgEvenTableSide">{role}<br><br>Joined: 0{uid} Jan 2005<br>Status: Offline<br>Points: {uid}7</td><td valign="top" class="msgLineDevider">
        <div class="msgBody">{text}</div></td></tr>[[<tr><td></td><td class="msgLineDevider"><div class="msgSignature">{signature}</div></td></tr>]]
        <tr><td class="msgEvenTableSide"><a href="#top">Back to Top</a></td><td></td></tr>""",
    ),
    "subject-and-reply-number": (
        '<table class="bordercolor">{}</table>',
        '<a href="index.php?action=profile;u={uid}" title="View the profile">{name}</a>',
        "{name}",
        """<tr><td><a name="msg{id}"></a><table><tr><td class="windowbg"><table><tr><td valign="top" rowspan="2"><b>{who}</b><div class="smalltext">{role}<br>Offline<br><br>Posts: {uid}3<br></div></td>
        <td valign="top"><table><tr><td><a href="index.php?topic=4711.msg{id}#msg{id}"><img src="xx.gif" alt=""></a></td><td><div style="font-weight: bold;" id="subject_{id}">
        <a href="index.php?topic=4711.msg{id}#msg{id}">{subject}</a></div><div class="smalltext">&#171; <b>Reply #{n} on:</b> {at:%B %d, %Y, %I:%M:%S %p} &#187;</div></td></tr></table>
        <hr class="hrcolor"><div class="post">{text}</div></td></tr><tr><td valign="bottom" class="smalltext"><table><tr><td class="smalltext" id="modified_{id}"></td>
        <td class="smalltext"><img src="ip.gif" alt=""> Logged</td></tr></table>[[<hr class="hrcolor"><div class="signature">{signature}</div>]]</td></tr></table></td></tr></table></td></tr>""",
    ),
    "signature-named-as-body": (
        '<div id="pagecontent">{}</div>',
        "{name}",
        "{name}",
        """<table class="tablebg"><tr class="row1"><td align="center"><a name="p{id}"></a><b class="postauthor">{who}</b></td><td><table><tr><td class="gensmall">
        <div style="float: left;">&nbsp;<b>Post subject:</b> {subject}</div><div style="float: right;"><a href="./viewtopic.php?p={id}#p{id}"><img src="icon_post_target.gif" alt="Post"></a><b>Posted:</b> {at:%a %b %d, %Y %I:%M %p}&nbsp;</div>
        </td></tr></table></td></tr><tr class="row1"><td valign="top" class="profile"><table><tr><td class="postdetails">{role}</td></tr></table><span class="postdetails"><br><b>Joined:</b> Mon Jan 0{uid}, 2007 9:00 am<br><b>Posts:</b> {uid}9</span></td>
        <td valign="top"><table><tr><td><div class="postbody">{text}</div>[[<div class="postbody"><br>_________________<br>{signature}</div>]]<br clear="all"><br>
        <table><tr><td class="gensmall" align="right"></td></tr></table></td></tr></table></td></tr><tr class="row1"><td class="profile"><strong><a href="#wrapheader">Top</a></strong></td>
        <td><div class="gensmall"><a href="./memberlist.php?mode=viewprofile&u={uid}"><img src="profile.gif" alt="Profile"></a></div></td></tr></table>""",
    ),
    "byline-below": (
        '<ol class="messageList">{}</ol>',
        '<a href="members/{slug}.{uid}/" class="username">{name}</a>',
        '<a class="username">{name}</a>',
        """<li id="post-{id}" class="message" data-author="{name}"><div class="messageUserInfo"><h3 class="userText">{who}<em class="userTitle">{role}</em></h3>
        <div class="extraUserInfo"><dl class="pairsJustified"><dt>Joined:</dt><dd>Jan {uid}, 2012</dd></dl></div></div><div class="messageInfo primaryContent"><div class="messageContent"><article>
        <blockquote class="messageText SelectQuoteContainer ugc baseHtml">{text}<div class="messageTextEndMarker">&nbsp;</div></blockquote></article></div>
        [[<div class="baseHtml signature messageText ugc"><aside>{signature}</aside></div>]]<div class="messageMeta"><div class="privateControls"><span class="item muted"><span class="authorEnd">{who},</span>
        <a href="threads/x.4711/#post-{id}" class="datePermalink"><span class="DateTime" title="{at:%b %d, %Y at %I:%M %p}">{at:%b %d, %Y}</span></a></span></div>
        <div class="publicControls"><a href="threads/x.4711/#post-{id}" class="item hashPermalink">#{n}</a></div></div></div></li>""",
    ),
    "archive-view": (
        '<div id="content">{}</div>',
        "{name}",
        "{name}",
        """<div class="post"><div class="posttop"><div class="username">{who}</div><div class="date">{at:%m-%d-%Y, %I:%M %p}</div></div><div class="posttext">{text}</div></div><hr>""",
    ),
    "everything-in-one-cell": (
        "{}",
        '<a href="profile.php?userid={uid}"><b>{name}</b></a>',
        "<b>{name}</b>",
        """<table class="tableinborder"><tr><td class="tablea" valign="top"><a name="post{id}" id="post{id}"></a><span class="normalfont">{who}</span><br><span class="smallfont">{role}<br><br>
        Dabei seit: 0{uid}.01.2004<br>Beiträge: {uid}8</span></td><td class="tablea" valign="top"><table><tr><td><span class="smallfont"><b>{subject}</b></span></td><td><a href="addreply.php?action=quote&postid={id}"><img src="quote.gif" alt="Zitat"></a></td></tr></table>
        <hr size="1" class="threadline"><table><tr><td class="normalfont" align="left">{text}[[<br><br>__________________<br>{signature}]]</td></tr></table></td></tr>
        <tr><td class="tablea"><span class="smallfont"><a href="thread.php?postid={id}#post{id}"><img src="posticon.gif" alt=""></a> {at:%d.%m.%Y} <span class="time">{at:%H:%M}</span></span></td>
        <td class="tablea"><span class="smallfont"><img src="offline.gif" alt="{name} ist offline"></span></td></tr></table>""",
    ),
    "names-the-parent": (
        '<table class="ContentTable">{}</table>',
        '<a href="index.php?t=usrinfo&id={uid}">{name}</a>',
        "{name}",
        """<tr><td class="MsgSpacer"><table class="MsgTable"><tr><td class="MsgR1 vt al MsgSubText"><a name="msg_num_{n}"></a><a name="msg_{id}"></a><a href="index.php?t=msg&th=4711&goto={id}&#msg_{id}" class="MsgSubText">{subject}</a>
        <span class="SmallText">[<a href="index.php?t=msg&th=4711&goto={id}&#msg_{id}">message #{id}</a> is a reply to <a href="index.php?t=msg&th=4711&goto=90217&#msg_90217">message #90217</a>]</span></td>
        <td class="MsgR1 vt ar"><span class="DateText">{at:%a, %d %B %Y %H:%M}</span></td></tr><tr class="MsgR2"><td class="MsgR2" colspan="2"><table class="ContentTable"><tr class="MsgR2"><td class="msgud">
        {who}<br><b>Messages:</b> {uid}5<br><b>Registered:</b> January 200{uid}</td><td class="msgot">{role}</td></tr></table></td></tr>
        <tr><td colspan="2" class="MsgR3"><span class="MsgBodyText">{text}</span>[[<br><br><div class="signature"><hr class="sig">{signature}</div>]]<div class="ar"><p class="fr"><a href="index.php?t=report&msg_id={id}" rel="nofollow">Report message to a moderator</a></p></div></td></tr></table></td></tr>""",
    ),
    "comments-of-a-cms": (
        '<div id="comments">{}</div>',
        '<a href="/user/{uid}" title="View user profile.">{name}</a>',
        "{name}",
        """<a id="comment-{id}"></a><div class="comment"><span class="submitted">Submitted by {who} on {at:%a, %m/%d/%Y - %H:%M}.</span><h3><a href="/node/4711#comment-{id}" class="active">{opening}</a></h3>
        <div class="content"><p>{text}</p>[[<div class="clear-block"><div>—</div>{signature}</div>]]</div>
        <div class="links"><ul class="links"><li class="comment_forbidden"><span><a href="/user/login?destination=x">Login</a> or <a href="/user/register">register</a> to post comments</span></li></ul></div></div>""",
    ),
    "course": (
        "{}",
        '<a href="/user/view.php?id={uid}&course=5">{name}</a>',
        "{name}",
        """<a id="p{id}"></a><div class="forumpost clearfix" role="region"><div class="row header"><div class="left picture"><img src="/f2.png" alt="Picture of {name}"></div><div class="topic">
        <div class="subject" role="heading">{subject}</div><div class="author" role="heading">by {who} - {at:%A, %d %B %Y, %I:%M %p}</div></div></div>
        <div class="row maincontent"><div class="no-overflow"><div class="content"><div class="posting fullpost"><p>{text}</p><div class="attachedimages"></div></div></div></div></div>
        <div class="row side"><div class="options"><div class="forum-post-rating">Average of ratings: -</div><div class="commands"><a href="discuss.php?d=4711#p{id}">Permalink</a> | <a href="discuss.php?d=4711#p90217">Show parent</a></div></div></div></div>""",
    ),
    "date-in-two-parts": (
        '<div class="message-list">{}</div>',
        '<a class="lia-link-navigation lia-user-name-link" href="/t5/user/viewprofilepage/user-id/{uid}"><span>{name}</span></a>',
        '<span class="anon-user">{name}</span>',
        """<div class="lia-linear-display-message-view"><div id="messageview_{n}" class="lia-panel-message" data-lia-message-uid="{id}"><a name="M{id}"></a><div class="lia-quilt-row"><div class="lia-message-author-username"><span class="UserName lia-user-name">{who}</span></div>
        <div class="lia-message-author-rank">{role}</div><p class="lia-message-dates lia-message-post-date"><span class="DateTime"><span class="local-date">&lrm;{at:%m-%d-%Y}</span>
        <span class="local-time">{at:%I:%M %p}</span></span></p></div><div class="lia-message-subject"><h5>{subject}</h5></div><div itemprop="text" class="lia-message-body"><div class="lia-message-body-content"><p>{text}</p>
        [[<div class="UserSignature lia-message-signature">{signature}</div>]]</div></div><div class="KudosButton"><span class="MessageKudosCount">{uid}</span> <span>Kudos</span></div></div></div>""",
    ),
    "hosted": (
        '<table class="list"><tbody>{}</tbody></table>',
        '<a href="/user/{uid}" class="user-link user-{uid}" title="@{slug}"><span itemprop="name">{name}</span></a>',
        '<span class="user-guest">{name}</span>',
        """<tr id="post-{id}" class="item post"><td class="unblocked"><table><tr><td class="left-panel" rowspan="2"><div class="mini-profile">{who}<br>{role}<div class="info">Posts: {uid}6</div></div></td>
        <td class="content"><article><div class="content-head"><div class="info"><span class="date"><abbr class="o-timestamp time" data-timestamp="{epoch}000" title="{at:%b %d, %Y %H:%M:%S} GMT">{at:%b %d, %Y %H:%M:%S} GMT</abbr></span>
        <span class="likes"><a href="/user/9" class="user-link">Tove</a> likes this</span></div><div class="controls"><a class="button quote-button" href="/post/{id}/quote/4711">Quote</a></div></div>
        <h3 class="title aria-hidden">Post by {name} on {at:%b %d, %Y %H:%M:%S} GMT</h3><div class="message">{text}</div></article></td></tr><tr><td class="foot">[[<div class="signature">{signature}</div>]]</td></tr></table></td></tr>""",
    ),
    "byline-in-the-text-box": (
        '<ol id="thread">{}</ol>',
        '<a href="http://{slug}.example/">{name}</a>',
        "{name}",
        """<li id="post-{id}"><div class="threadauthor"><p><strong>{who}</strong><br><small><a href="/profile.php?id={uid}">{role}</a></small></p></div>
        <div class="threadpost"><div class="post"><p>{text}</p></div><div class="poststuff">Posted {at:%Y-%m-%d %H:%M} <a href="/topic.php?id=4711#post-{id}">#</a></div></div></li>""",
    ),
    "bare-cells": (
        '<table class="forums">{}</table>',
        '<a href="index.php?action=userinfo&user={uid}" class="username">{name}</a>',
        '<span class="username">{name}</span>',
        """<tr class="tbCel1"><td class="caption1" style="vertical-align:top">{who}<br><span class="txtSm">{role}</span></td><td class="caption1" style="vertical-align:top">
        <span class="txtSm"><a href="#msg{id}" name="msg{id}">#{n}</a> | Posted: {at:%d %b %Y %H:%M} <a href="#newreply">Quote</a></span><br><br><div class="postedText">{text}</div></td></tr>""",
    ),
    "definition-list": (
        '<dl class="thread">{}</dl>',
        '<a href="mailto:sage"><b>{name}</b></a>',
        '<font color="green"><b>{name}</b></font>',
        """<dt><a name="{id}"></a>{n} ：{who}：{at:%Y/%m/%d}(日) {at:%H:%M:%S} ID:aB{uid}xQ9z</dt><dd> {text} <br><br></dd>""",
    ),
    "whole-thread-of-mails": (
        "{}",
        '<a href="/archives/users/{uid}f00d/" title="See the profile for {name}">{name}</a>',
        "{name}",
        """<div class="odd reply-level-1"><div class="email"><div id="{id}" class="email-header"><div class="gravatar-wrapper"><div class="email-author"><h2 class="name">{who}</h2></div></div>
        <div class="email-date right"><span class="date d-none d-sm-inline">{at:%A, %d %B %Y}</span> <span class="date d-sm-none">{at:%a, %d %b}</span><div class="time"><span title="Sender's time: {at:%B %d, %Y, %I:%M %p}">{at:%I:%M %p}</span></div></div></div>
        <div class="email-body"><p>{text}</p></div><div class="email-info"><div class="likedislike"><a class="youlike" href="#like">0</a> <a class="youdislike" href="#dislike">0</a></div></div></div></div>""",
    ),
    "custom-elements": (
        '<ul class="messageList">{}</ul>',
        '<a href="/user/{uid}-{slug}/" class="username userLink"><span itemprop="name">{name}</span></a>',
        '<span class="username">{name}</span>',
        """<li id="post{id}"><article class="message"><aside class="messageSidebar"><div class="messageAuthor">{who}<div class="userTitle"><span class="badge">{role}</span></div></div></aside>
        <div class="messageContent"><header class="messageHeader"><ul class="messageHeaderMetaData"><li><a href="/thread/4711-x/?postID={id}#post{id}" class="permalink messagePublicationTime"><core-date-time date="{at:%FT%T+00:00}"></core-date-time></a></li></ul></header>
        <div class="messageBody"><div class="messageText"><p>{text}</p></div></div><footer class="messageFooter">[[<div class="messageSignature"><div>{signature}</div></div>]]</footer></div></article></li>""",
    ),
    "signature-under-five-dashes": (
        '<ul class="conversation">{}</ul>',
        '<a href="/member/{uid}-{slug}">{name}</a>',
        "{name}",
        """<li class="post" id="post{id}"><div class="author"><strong>{who}</strong></div><div class="stamp">{at:%m-%d-%Y, %I:%M %p}</div>
        <div class="post-text">{text}[[<br><br>-----<br>{signature}]]</div></li>""",
    ),
    "signature-under-a-line": (
        "<table>{}</table>",
        '<a href="/userinfo.php?uid={uid}">{name}</a>',
        "{name}",
        """<tr><td class="head"><a id="forumpost{id}"></a><b>{who}</b></td><td class="head"><span class="caption">Posted on:</span> {at:%Y/%m/%d %H:%M}</td></tr>
        <tr><td class="odd"><div class="rank">{role}</div><div class="stat">Joined: 2004/1/{uid}</div></td><td class="odd"><div class="comText">{text}[[<hr>{signature}]]</div></td></tr>""",
    ),
}
