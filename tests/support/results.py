"""Stored results as a model would have left them, without the model."""

import json

DROPPED = [{"pointer": "/stock", "reason": "its quote does not state it"}]


def store_dropped(operation):
    operation.result_json = json.dumps(operation.result.to_dict() | {"dropped": DROPPED})
    type(operation).objects.filter(pk=operation.pk).update(result_json=operation.result_json)
