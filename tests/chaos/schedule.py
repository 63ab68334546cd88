"""Which fault comes when. The seed fixes that; what a fault interrupts is up to timing."""

import math
import random
from dataclasses import dataclass

LEASE_SECONDS = 4
KINDS = (
    "kill worker",
    "kill supervisor",
    "freeze worker",
    "kill Chromium",
    "wipe Redis",
    "restart Redis",
    "restart PostgreSQL",
    "crash PostgreSQL",
)
OPERATIONS_PER_ROUND = 250
WIDE_ROUND = 20_000
BACKLOG = 24
"""How many operations are still to do when a fault comes."""
FEWEST_OPERATIONS = 3 * BACKLOG


@dataclass(frozen=True)
class Fault:
    kind: str
    after: int
    """The number of results that it waits for."""
    severity: float
    """From 0 to 1: how long an outage lasts."""


def schedule(operations, seed, *, wide=False):
    """Rounds of every kind of fault, each in a new order, spread over the operations."""
    rng = random.Random(seed)
    rounds = math.ceil(operations / (WIDE_ROUND if wide else OPERATIONS_PER_ROUND))
    kinds = [kind for _ in range(rounds) for kind in rng.sample(KINDS, len(KINDS))]
    gap = (operations - BACKLOG) / len(kinds)
    return [
        Fault(kind, after=int(gap * (index + rng.uniform(0.3, 1))), severity=rng.random())
        for index, kind in enumerate(kinds)
    ]
