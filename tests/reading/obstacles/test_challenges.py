"""A challenge is told from a page that is about one, or that has one in its form."""

import pytest

from django_browser_ops.reading.obstacles import is_bot_challenge
from django_browser_ops.reading.snapshot import Snapshot

PROSE = "<p>Kettles boil water faster when they are descaled, and they last longer too.</p>"
WIDGET = "<div class=g-recaptcha data-sitekey=k></div>"
MENU = f"<nav>{'<a href=/>A department of the shop</a> ' * 200}</nav>"

CHALLENGES = {
    "plain": "<h1>Verify you are human</h1>",
    "in an article element": "<article><h1>Please verify you are a human</h1></article>",
    "checkbox": "<p>Please confirm you&rsquo;re not a robot.<form><input type=checkbox></form>",
    "sum": "<h1>Are you a robot?</h1><form>What is 3 + 4? <input name=a><button>Go</button></form>",
    "inside the site's layout": f"{MENU}<main><h1>Human verification</h1>{WIDGET}</main>",
    "widget alone": f"<form>{WIDGET}<button>Submit</button></form>",
    "widget with a hint": f"<h1>One more step</h1>{PROSE}<div class=cf-turnstile></div>",
    "interstitial": """<title>Just a moment...</title><h1>shop.example</h1>
        <p>Verifying you are human. This may take a few seconds.</p><p>Ray ID: 8a1b""",
    "firewall": f"<h1>Sorry, you have been blocked</h1>{PROSE * 8}<p>Cloudflare Ray ID: 8a1b",
    "datadome": "<iframe src='https://geo.captcha-delivery.com/captcha/?cid=1'></iframe>",
    "perimeterx": "<h1>Before we continue...</h1><div id=px-captcha></div>",
    "akamai": "<h1>Access Denied</h1>You don't have permission.<p>Reference #18.6f3a.17.9c",
    "imperva": "<iframe src='/_Incapsula_Resource?CWUDNSAI=9'></iframe>",
    "aws": "<script src=https://a.token.awswaf.com/a/b/challenge.js></script><div></div>",
    "anubis": f"""<title>Making sure you're not a bot!</title><h1>Wait</h1>{PROSE * 12}
        <script id=anubis_challenge type=application/json>{{}}</script>""",
    "google": f"""<form>{WIDGET}</form><b>About this page</b><p>Our systems have detected unusual
        traffic from your computer network.</p>{PROSE * 6}""",
    "amazon": """<h4>Enter the characters you see below</h4><form action=/errors/validateCaptcha>
        <input id=captchacharacters name=field-keywords></form>""",
    "de": "<p>Bestätigen Sie, dass Sie ein Mensch sind.",
    "fr": "<p>Veuillez confirmer que vous n&rsquo;êtes pas un robot",
    "es": "<p>Verifica que eres un ser humano",
    "pt": "<p>Confirme que você é humano",
    "it": "<p>Verifica di essere umano",
    "ru": "<p>Подтвердите, что вы не робот",
    "zh": "<p>请验证您是真人",
    "ja": "<p>人間であることを確認します",
    "ko": "<p>사람인지 확인하십시오",
}

ORDINARY = {
    "long article": f"<h1>Verify you are human</h1>{WIDGET}{PROSE * 40}",
    "short article": f"<h1>Verify you are human</h1>{PROSE * 8}",
    "short post": f"<article><h1>Are you a robot?</h1>{PROSE * 3}</article>",
    "quotation": "<p>I keep seeing “Verify you are human” on the web.",
    "definition": "<h1>CAPTCHA</h1><p>A CAPTCHA is a test to verify you are human.",
    "help": "<h1>Help</h1><p>We may ask you to confirm that you are not a robot.",
    "named for its subject": "<div class=captcha-post><p>Captchas are dull.</p></div>",
    "contact form": f"<form><textarea></textarea><p>Verify you are human</p>{WIDGET}</form>",
    "login": f"<form><input name=u><input type=password>Verify you are human{WIDGET}</form>",
    "newsletter": "<form><input type=email>Prove you are human: 3 + 4 <input name=answer></form>",
    "lookup": f"<form>Parcel number <input name=parcel>{WIDGET}</form>",
    "badge": "<h1>Soon</h1><div class=grecaptcha-badge><div class=grecaptcha-logo></div></div>",
    "protected page": "<h1>Hello</h1><script src=https://a.token.awswaf.com/challenge.js></script>",
    "hidden": "<h1>Hello</h1><div hidden id=px-captcha>Verify you are human</div>",
    "forbidden": "<h1>Access denied</h1><p>Only staff can see this page.",
    "outage": "<h1>Connection timed out</h1><p>Cloudflare Ray ID: 8a1b",
    "e-mail": "<h1>Verify your e-mail address to continue</h1>",
    "nothing": "",
}


def judged(html):
    return is_bot_challenge(Snapshot.from_html(html, url="https://shop.example/"))


@pytest.mark.parametrize("name", CHALLENGES)
def test_a_challenge_is_recognised(name):
    assert judged(CHALLENGES[name])


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_page_is_no_challenge(name):
    assert not judged(ORDINARY[name])
