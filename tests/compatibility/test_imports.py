"""Every name that a release documented, or stored as a dotted path, still resolves."""

from pkgutil import resolve_name

import pytest

DOCUMENTED = {
    "": "Action Budget Context Result Secret SourcePolicy acancel aenqueue approve arun cancel "
    "enqueue propose reconcile reject rerun revoke run",
    ".admin": "ApprovalAdmin OperationAdmin",
    ".agents": "BrowserTools",
    ".agents.pydantic_ai": "BrowserToolset",
    ".backends": "Backend Capabilities FakeBackend FakePage LeasedOperation PlaywrightBackend "
    "Session StagehandBackend UnsettledOperation",
    ".errors": "ApprovalRequired ApprovalStale BrowserOpsError BudgetExhausted Cancelled HttpError "
    "InvalidInput NavigationFailed NotAuthorized ProviderError SchemaMismatch SessionUnknown "
    "UnsupportedContent UnsupportedSecurityCapability",
    ".jobs": "perform",
    ".models": "Approval Artifact Event LearnedSelectors Operation",
    ".monitoring": "overview",
    ".reading.extraction": "Extraction Field Reading Source",
    ".reading.snapshot": "Snapshot",
    ".signals": "approval_requested operation_finished",
    ".storage": "artifact_storage",
    ".testing": "BackendConformance leased_operation",
    ".values.request": "Request",
}
STORED_BACKENDS = [
    "django_browser_ops.backends.fake.FakeBackend",
    "django_browser_ops.backends.playwright.backend.PlaywrightBackend",
    "django_browser_ops.backends.stagehand.backend.StagehandBackend",
]


@pytest.mark.parametrize(("module", "names"), DOCUMENTED.items(), ids=DOCUMENTED)
def test_documented_names_can_be_imported(module, names):
    found = resolve_name(f"django_browser_ops{module}")
    assert [name for name in names.split() if not hasattr(found, name)] == []


@pytest.mark.parametrize("name", STORED_BACKENDS)
def test_a_backend_keeps_the_name_that_rows_hold(name):
    backend_class = resolve_name(name)
    assert object.__new__(backend_class).name == name
