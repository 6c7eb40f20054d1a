"""Use the dashboard at random, in Chromium, and fail at the first fault.

    python -m benchmarks.stress --minutes 30 --seed 1

After a failure, the server's log, its runs and a screenshot are left in the folder that is named.
"""

import argparse
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.app import driving
from tests.app.driving import launched
from tests.app.stressing import stress


def main() -> None:
    """Print what the server holds as time goes on, and then what was done."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    driving.PATIENCE = 90  # no other tests share the machine
    folder, say = Path(tempfile.mkdtemp(prefix="auddash-stress-")), partial(print, flush=True)
    os.environ["AUDDASH_DATA"] = str(folder / "data")
    say(f"Working in {folder}")
    with sync_playwright() as playwright:
        browser = launched(playwright)
        user = stress(browser, folder, seed=arguments.seed, seconds=60 * arguments.minutes, say=say)
    shutil.rmtree(folder)
    say(f"No fault in {user.done.total():,} actions: {dict(user.done.most_common())}")
    say(f"Given up, as the control had gone: {dict(user.missed.most_common())}")


if __name__ == "__main__":
    main()
