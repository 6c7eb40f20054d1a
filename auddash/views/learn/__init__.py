"""The Learn page. A lesson has its words and controls in `texts`, and its figure in `figures`."""

from auddash.views.learn.page import LearnPage

__all__ = ["LearnPage"]
