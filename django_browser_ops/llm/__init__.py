"""Asking a language model, and believing only what the page bears out.

``completion`` is the way in. It sees a schema as ``slots``, and fills the open ones in two ways:

- By ``rules``, the learned selectors. ``learning`` derives them from grounded answers: ``spots``
  say which element holds a value, and ``cuts`` which part of its text.
- By the model. ``answers`` puts ``prompts`` and ``excerpts`` together, ``asking`` holds the request
  to consent and budget, and ``provider`` sends it. ``grounding`` keeps what ``quotes`` bear out.

``merging`` then puts both in with what the model-free sources found.
"""
