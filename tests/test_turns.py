"""The fair queue."""

import threading
import time
from contextlib import suppress

from engine.progress import Cancelled, quiet
from engine.turns import Share, Turns


def order_of(turns, shares):
    """Queue them all behind a turn that is held, and return the order in which they go."""
    order, inside = [], []

    def take(name):
        with turns.taken(shares[name], quiet):
            inside.append(name)
            time.sleep(0.002)
            order.append((name, len(inside)))
            inside.remove(name)

    threads = [threading.Thread(target=take, args=(name,)) for name in shares]
    with turns.taken(Share(), quiet):
        for count, thread in enumerate(threads, 1):
            thread.start()
            while len(turns._waiting) < count:
                time.sleep(0.001)
    for thread in threads:
        thread.join()
    assert {together for _, together in order} == {1}
    return [name for name, _ in order]


def having_had(seconds, hurries=False):
    share = Share(lambda: hurries)
    share.seconds = seconds
    return share


def test_the_least_served_goes_first_and_hurrying_gains_only_a_little():
    shares = {
        "greedy": having_had(9, hurries=True),
        "slow": having_had(5.5),
        "quick": having_had(5),
        "awaited": having_had(5.7, hurries=True),
    }
    assert order_of(Turns(1), shares) == ["awaited", "quick", "slow", "greedy"]
    assert shares["quick"].seconds > 5


def test_a_newcomer_has_no_credit_for_the_time_before():
    turns, newcomer = Turns(1), Share()
    for share in (having_had(100), newcomer):
        with turns.taken(share, quiet):
            pass
    assert newcomer.seconds >= 100


def test_giving_up_or_failing_loses_no_turn():
    def cancel(task, fraction):
        raise Cancelled

    turns = Turns(1)
    with suppress(KeyError), turns.taken(Share(), quiet):
        with suppress(Cancelled), turns.taken(Share(), cancel):
            raise AssertionError("two turns at once")
        raise KeyError
    assert order_of(turns, {"a": Share(), "b": Share()}) == ["a", "b"]
