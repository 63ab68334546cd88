"""What the site's log and the database say about a finished run."""

from collections import Counter

from django_browser_ops.models import Operation
from django_browser_ops.models.states import HOLDING_A_SLOT
from tests.chaos.traffic import path_of, text_of

EXAMPLES = 5


def outcomes():
    pairs = Operation.objects.filter(crawl_id=None).values_list("outcome", "error_code")
    return Counter(" ".join(pair).strip() or "none" for pair in pairs)


def broken_promises(site, operations):
    """For each promise, a description of every operation that breaks it."""
    hits = Counter(visit.path for visit in site.visits)
    rows = {int(row.idempotency_key): row for row in Operation.objects.filter(crawl_id=None)}

    def holds_its_page(number):
        text = rows[number].result.data["markdown"].strip()
        return hits[path_of(number)] and text == text_of(number)

    numbers = {
        "run twice": [n for n in range(operations) if hits[path_of(n)] > 1],
        "without a result": [n for n in range(operations) if n not in rows or not rows[n].result],
        "slots leaked": [n for n in rows if rows[n].state in HOLDING_A_SLOT],
        "wrong text": [n for n in rows if rows[n].outcome == "ok" and not holds_its_page(n)],
    }
    return {name: [_history(n, rows.get(n)) for n in found] for name, found in numbers.items()}


def report(outcomes, broken):
    """Print the counts, and return whether the run passed."""
    print("Outcomes:")
    for outcome, count in outcomes.most_common():
        print(f"  {outcome}: {count}")
    print("Must be 0:")
    for name, cases in broken.items():
        print(f"  {name}: {len(cases)}")
        for case in cases[:EXAMPLES]:
            print(f"    {case}")
    # Workers that failed everything would break none of the promises.
    if outcomes["ok"] * 2 <= outcomes.total():
        print("Half of the operations or more did not succeed.")
        return False
    return not any(broken.values())


def _history(number, operation):
    if operation is None:
        return f"{path_of(number)}: no operation"
    events = "; ".join(map(str, operation.events.all()))
    return f"{path_of(number)}: {operation.pk} of {operation.actor_id}: {events}"
