import pytest

from tests.delivery.receivers import SECRET


@pytest.fixture(autouse=True)
def signing(transactional_db, loopback, configure):
    configure(WEBHOOK_SECRET=SECRET)


@pytest.fixture
def page(site):
    return site.serve("/mug", "<h1>Mug</h1><p>A blue mug that holds a pint of tea.</p>")


@pytest.fixture
def hook(site):
    return site.serve("/hook/s3cret-token", status=204)
