import pytest

from django_browser_ops import approve, propose
from tests.support.operations import deliver
from tests.support.site import Site


@pytest.fixture
def other():
    """A second site, on another host."""
    with Site("127.0.0.2") as site:
        yield site


@pytest.fixture
def previewed(transactional_db, use_context):
    """Propose actions, run the preview, and return the approval."""
    use_context()

    def previewed(url, *actions, **terms):
        approval = propose(actor_id="user:1", run_id="run:1", url=url, actions=actions, **terms)
        deliver(approval.preview)
        return approval

    return previewed


@pytest.fixture
def approved(previewed, django_user_model):
    """Return the operation that will act."""
    reviewer = django_user_model.objects.create(username="approver", is_superuser=True)

    def approved(url, *actions, **terms):
        approval = previewed(url, *actions, **terms)
        assert approval.preview.wait(1).error is None
        return approve(approval.pk, by=reviewer)

    return approved


@pytest.fixture
def carry_out(approved):
    """Take actions from proposal to result. ``meanwhile`` is called after the approval."""

    def carry_out(url, *actions, meanwhile=lambda: None, **terms):
        operation = approved(url, *actions, **terms)
        meanwhile()
        deliver(operation)
        return operation.wait(1)

    return carry_out
