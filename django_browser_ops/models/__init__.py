from django_browser_ops.models.approval import Approval
from django_browser_ops.models.artifact import Artifact
from django_browser_ops.models.learned import LearnedSelectors
from django_browser_ops.models.operation import MAX_ID_LENGTH, Actor, Event, Operation
from django_browser_ops.models.presence import Presence

__all__ = [
    "MAX_ID_LENGTH",
    "Actor",
    "Approval",
    "Artifact",
    "Event",
    "LearnedSelectors",
    "Operation",
    "Presence",
]
