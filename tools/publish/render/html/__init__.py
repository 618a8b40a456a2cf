"""A report as HTML: the page, and the body of an e-mail."""

from tools.publish.render.html.mail import mail_html
from tools.publish.render.html.page import render, without_script

__all__ = ["mail_html", "render", "without_script"]
