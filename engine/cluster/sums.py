"""Summing over shards in a fixed binary tree, so that any worker can do its part of the sum."""

import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

Terms = tuple[Any, ...]
"""A shard's statistics: things that add. Arrays among them are added to in place."""


class Branch(NamedTuple):
    """The sum over `size` shards, a power of two, from a multiple of it."""

    first: int
    size: int
    terms: Terms


def joined(branches: Iterable[Branch]) -> list[Branch]:
    """Join branches, given in order, as far up the tree as they go. Few are held at once."""
    stack: list[Branch] = []
    for branch in branches:
        while stack and _are_siblings(stack[-1], branch):
            left = stack.pop()
            branch = Branch(left.first, 2 * left.size, _added(left.terms, branch.terms))
        stack.append(branch)
    return stack


def total(branches: Iterable[Branch]) -> Terms:
    """Return the sum over all shards. Its bits do not depend on which were joined beforehand."""
    terms, *rest = (branch.terms for branch in joined(branches))
    for more in rest:
        terms = _added(terms, more)
    return terms


def _are_siblings(left: Branch, right: Branch) -> bool:
    is_next = left.size == right.size and left.first + left.size == right.first
    return is_next and left.first % (2 * left.size) == 0


def _added(left: Terms, right: Terms) -> Terms:
    return tuple(map(operator.iadd, left, right, strict=True))
