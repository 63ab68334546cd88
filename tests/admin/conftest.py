import pytest
from django.contrib.auth.models import Permission, User
from django.test import Client


@pytest.fixture(autouse=True)
def committed(transactional_db):
    """Remedies act when their transaction commits."""


@pytest.fixture(scope="session")
def live_server(django_db_setup, live_server):
    """Started sooner, it takes SQLite for in-memory, and its threads share one connection."""
    return live_server


@pytest.fixture
def staff():
    """A client logged in with only these permissions on a model: ``staff("view", "cancel")``."""

    def staff(*verbs, model="operation"):
        user = User.objects.create_user(f"staff-{User.objects.count()}", is_staff=True)
        names = [f"{verb}_{model}" for verb in verbs]
        user.user_permissions.set(Permission.objects.get(codename=name) for name in names)
        client = Client()
        client.force_login(user)
        return client

    return staff
