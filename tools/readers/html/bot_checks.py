"""Tells a check for robots, which many sites serve with status 200, from the page that it stands before."""

import re

from resiliparse.parse.html import DocumentNode

_LONGEST = 800  # characters; an article about such checks is longer
_OPENING = 200
_TITLES = re.compile(
    r"\W*(just a moment|one moment, please|attention required|access (to this page has been )?denied"
    r"|security check(point)?|robot check|human verification|client challenge|ddos-guard|captcha"
    r"|请稍候|(安全|人机|访问|滑动)验证|验证码(拦截)?)\W*(\|.*)?",
    re.I,
)
_PLEAS = re.compile(
    r"(verif|confirm|prov|mak\w+ sure|check)\w* (that |if )?you(['’]re| are) (a )?(human|not a (ro)?bot)"
    r"|are you a (human|robot)|checking (your browser|if the site connection)|verifying your browser"
    r"|pardon our interruption|unusual traffic from|enable javascript and cookies to continue"
    r"|incapsula incident|完成.{0,6}(安全|人机)验证|(验证|确认)[您你]是真人|拖动.{0,4}滑块",
    re.I,
)
# What the services that make such checks put on their page, in any language.
_PARTS = (
    "#challenge-form, #challenge-running, #challenge-error-text, #px-captcha, #sec-if-cpt-container,"
    'iframe[src*="captcha-delivery.com"], script[src*="captcha-delivery.com"], iframe[src*=_Incapsula_]'
)


def has_bot_check_parts(root: DocumentNode) -> bool:
    return root.query_selector(_PARTS) is not None


def is_bot_check(title: str, text: str, has_parts: bool) -> bool:
    """`text` is the page's main text."""
    # A short page may well end in a form that asks whether its reader is human.
    pleads = _PLEAS.search(title) or _PLEAS.search(text[:_OPENING])
    is_titled = any(_TITLES.fullmatch(each.strip()) for each in (title, text.partition("\n")[0]))
    return len(text) <= _LONGEST and bool(has_parts or pleads or is_titled)
