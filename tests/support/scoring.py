"""A case's checks, run as a run would run them."""

import asyncio

from baremo.scoring.scorers import Scorers


def run_checks(case, answer, anonymizer):
    return asyncio.run(Scorers(anonymizer).run_checks(case, answer))
