"""A slide deck: one message a slide, with native tables and editable charts."""

from tools.publish.render.pptx.slides import render, try_template

__all__ = ["render", "try_template"]
