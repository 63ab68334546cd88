"""Extraction with a language model, whose values are kept only if the page contains them.

``field_filler`` is the entry point. ``fields`` lists the schema's values and lists, and those that
the model-free sources left open are filled in two ways:

- From learned selectors, in ``learned``. ``learning`` derives them from checked answers, and
  ``replay`` applies them: ``locators`` find the element, and ``text_bounds`` the part of its text.
- By the model. ``answers`` builds the request from ``prompts`` and ``excerpts``, ``model_call``
  checks consent and budget, and ``provider`` sends it, as ``structured_output`` if the model can.
  ``grounding`` then drops each value whose quote fails the checks in ``quotes``.

``merging`` combines both with what the model-free sources found.
"""
