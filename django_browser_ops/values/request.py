"""What an operation is asked to do."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, Self

from django_browser_ops.errors import BudgetExhausted, InvalidInput
from django_browser_ops.schemas.parsing import parse_schema
from django_browser_ops.schemas.pydantic_rules import without_rules
from django_browser_ops.values.action import Action, parse_read_steps
from django_browser_ops.values.arguments import (
    one_of,
    parse_budget,
    parse_captures,
    parse_instruction,
    parse_login_name,
    parse_max_bytes,
    parse_scroll,
    parse_selector,
    parse_selectors,
)
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.flow import Flow
from django_browser_ops.values.parameters import with_params
from django_browser_ops.values.urls import parse_url

KINDS = ("inspect", "extract")
"""The kinds that a caller may ask for. A preview and an action come only from a proposal."""
CONTENTS = ("page", "main")
RENDERS = ("browser", "never", "auto")
_DRAWN_CAPTURES = ("screenshot", "pdf", "responses")


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """Everything that shapes an operation's work.

    A field with a ``parse`` function is an argument of ``enqueue``, which documents it. Declaring
    it here is all that it takes to check it, store it and bind idempotency keys to it. ``actions``
    and ``flow`` come from ``propose``, and ``params`` from ``invoke``.
    """

    kind: str = field(metadata={"parse": partial(one_of, "kind", KINDS)})
    url: str = field(metadata={"parse": lambda url: parse_url(url).href})
    budget: Budget = field(default_factory=Budget, metadata={"parse": parse_budget})
    instruction: str | None = field(default=None, metadata={"parse": parse_instruction})
    schema: dict[str, Any] | None = field(default=None, metadata={"parse": parse_schema})
    max_bytes: int | None = field(default=None, metadata={"parse": parse_max_bytes})
    wait_for: str | None = field(
        default=None, metadata={"parse": partial(parse_selector, "wait_for")}
    )
    content: str = field(default="page", metadata={"parse": partial(one_of, "content", CONTENTS)})
    only: tuple[str, ...] = field(default=(), metadata={"parse": partial(parse_selectors, "only")})
    without: tuple[str, ...] = field(
        default=(), metadata={"parse": partial(parse_selectors, "without")}
    )
    capture: tuple[str, ...] = field(default=(), metadata={"parse": parse_captures})
    scroll: int = field(default=0, metadata={"parse": parse_scroll})
    render: str = field(default="browser", metadata={"parse": partial(one_of, "render", RENDERS)})
    steps: tuple[Action, ...] = field(default=(), metadata={"parse": parse_read_steps})
    login: str | None = field(default=None, metadata={"parse": parse_login_name})
    actions: tuple[Action, ...] = ()
    flow: Flow = Flow()  # noqa: RUF009  # It is frozen.
    params: dict[str, str] | None = None
    is_check: bool = False
    """Whether it is for a watch, whose markdown also states the state of the page's controls."""
    pool: str = ""
    """Who may perform it, if not the workers. It does not shape the work, or its digest."""

    @classmethod
    def parse(cls, **arguments: Any) -> Self:
        """Check a caller's arguments, and raise ``InvalidInput`` naming the one that is wrong.

        Args:
            arguments: Those of ``enqueue``, less the actor, the run, the key and ``max_age``.
        """
        known = {each.name: each for each in fields(cls) if each.metadata}
        if unknown := arguments.keys() - known.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        kind = arguments.get("kind")
        if kind in KINDS and (kind == "extract") != (arguments.get("schema") is not None):
            raise InvalidInput('schema is needed for kind="extract", and for no other kind.')
        parsed = {
            name: each.metadata["parse"](arguments[name])
            for name, each in known.items()
            if name in arguments and not (arguments[name] is each.default is None)
        }
        request = cls(**parsed)
        need = request.need_for_browser or (request.wait_for and "wait_for")
        if need and request.render == "never":
            raise InvalidInput(f'{need} needs a browser, so render cannot be "never". Use "auto".')
        return request

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        values = dict(stored)
        values["budget"] = Budget(**stored.get("budget", {}))
        for name in ("only", "without", "capture"):
            values[name] = tuple(stored.get(name, ()))
        for name in ("steps", "actions"):
            values[name] = tuple(Action(**each) for each in stored.get(name, ()))
        values["flow"] = Flow.from_dict(stored.get("flow", {}))
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        """Return plain JSON values, without defaults, so that a new field changes no digest."""
        values = {
            each.name: getattr(self, each.name)
            for each in fields(self)
            if getattr(self, each.name) != each.default
        }
        for name in values.keys() & {"steps", "actions"}:
            values[name] = [action.to_dict() for action in values[name]]
        if "flow" in values:
            values["flow"] = self.flow.to_dict()
        return values | {"budget": self.budget.given()}

    def to_json(self) -> str:
        """Return the text that an operation stores."""
        return json.dumps(self.to_dict(), ensure_ascii=False)

    @property
    def digest(self) -> str:
        values = self.to_dict()
        values.pop("pool", None)
        if self.schema is not None:
            values["schema"] = without_rules(self.schema)
        return digest_of(values)

    @property
    def is_narrowed(self) -> bool:
        """Whether ``only`` or ``without`` limits what is read."""
        return bool(self.only or self.without)

    @property
    def need_for_browser(self) -> str | None:
        """The argument that only a browser can serve, whatever the page, if there is one."""
        needs = [f'capture="{kind}"' for kind in self.capture if kind in _DRAWN_CAPTURES]
        needs += [name for name in ("scroll", "steps", "actions") if getattr(self, name)]
        return needs[0] if needs else None

    @property
    def defers_waiting(self) -> bool:
        """Whether ``wait_for`` and ``scroll`` apply only after the steps, or once signed in."""
        return bool((self.steps or self.login) and (self.wait_for or self.scroll))

    @property
    def actions_with_params(self) -> tuple[Action, ...]:
        """The actions with their parameters filled in, to show or compare. Never type these."""
        return tuple(with_params(action, self.params or {}) for action in self.actions)

    def check_steps(self, budget: Budget) -> None:
        """Raise ``BudgetExhausted`` if ``max_steps`` is too low for all the actions."""
        count = len(self.actions or self.steps)
        if (needed := 1 + count) > budget.max_steps:
            raise BudgetExhausted(
                f"Opening the page and {count} actions are {needed} steps, "
                f"and the budget has max_steps={budget.max_steps}."
            )

    def full_budget(self, defaults: Budget) -> Budget:
        """Return the budget with every limit set, and lowered by ``max_bytes``."""
        budget = self.budget.filled_from(defaults)
        return budget.tightened_by(Budget(max_bytes=self.max_bytes)) if self.max_bytes else budget
