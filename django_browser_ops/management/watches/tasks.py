"""What each task of ``watch`` does."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any
from uuid import UUID

from django_browser_ops import api
from django_browser_ops.errors import InvalidInput
from django_browser_ops.management.browsing.inputs import STDIN, read_urls
from django_browser_ops.management.browsing.output import Output
from django_browser_ops.management.browsing.page_flags import PageFlags
from django_browser_ops.management.watches import printing
from django_browser_ops.models import Watch
from django_browser_ops.monitoring import live_workers
from django_browser_ops.values.urls import complete_url, parse_url
from django_browser_ops.values.written_rules import parse_conditions, parse_interval

Options = dict[str, Any]

CHANGES_SHOWN = 10
_PASSED_ON = ("key", "follow", "max_pages", "include", "exclude", "delay", "max_age")


def add(options: Options, output: Output) -> None:
    if bool(options["pages"]) == (options["urls"] is not None):
        raise InvalidInput("Give either URLs or --urls FILE.")
    if options["urls"] == options["schema"] == STDIN:
        raise InvalidInput("Standard input can give the list or the schema, not both.")
    flags = PageFlags(**{each.name: options[each.name] for each in fields(PageFlags)})
    urls = [complete_url(url) for url in options["pages"]]
    arguments: Options = {"actor_id": flags.actor, "run_id": flags.run}
    if len(urls) == 1:
        arguments["url"] = urls[0]
    else:
        arguments["urls"] = urls or [line.url() for line in read_urls(options["urls"])]
    arguments |= {name: options[name] for name in _PASSED_ON if options[name] is not None}
    arguments |= _rules(options) | flags.page_arguments(max_concurrent=flags.concurrency)
    output.text(str(api.watch(**arguments).pk))
    _note_missing_workers(output)


def list_all(options: Options, output: Output) -> None:
    watches = Watch.objects.defer("baseline_json", "memory").order_by("created_at")
    if not options["all_actors"]:
        watches = watches.filter(actor_id=options["actor"])
    if not watches.exists():
        output.note("There is no watch. For another actor's, see --actor and --all-actors.")
    for job in watches.iterator():
        if options["json"]:
            output.json(printing.record(job))
        else:
            output.text(f"{printing.overview(job)}\n\n")


def show(options: Options, output: Output) -> None:
    job = _named(options)
    changes = job.changes.defer("before_json", "after_json").order_by("-pk")[:CHANGES_SHOWN]
    if options["json"]:
        records = [printing.change_record(each) for each in changes]
        output.json(printing.record(job) | {"value": job.value, "changes": records})
    else:
        output.text("\n\n".join([printing.overview(job), *map(printing.change, changes)]))


def change(options: Options, output: Output) -> None:
    if not (rules := _rules(options)):
        raise InvalidInput("Give --every, --when, --ignore or --notify.")
    job = api.update_watch(_named(options).pk, actor_id=options["actor"], **rules)
    output.text(printing.overview(job))


def pause(options: Options, output: Output) -> None:
    api.update_watch(_named(options).pk, actor_id=options["actor"], paused=True)
    output.note("Paused.")


def resume(options: Options, output: Output) -> None:
    api.update_watch(_named(options).pk, actor_id=options["actor"], paused=False)
    output.note("Resumed.")
    _note_missing_workers(output)


def check(options: Options, output: Output) -> None:
    api.recheck_watch(_named(options).pk, actor_id=options["actor"])
    output.note("A check is due now.")
    _note_missing_workers(output)


def cancel(options: Options, output: Output) -> None:
    api.cancel_watch(_named(options).pk, actor_id=options["actor"])
    output.note("Cancelled.")


def delete(options: Options, output: Output) -> None:
    api.delete_watch(_named(options).pk, actor_id=options["actor"])
    output.note("Deleted.")


TASKS: dict[str, Callable[[Options, Output], None]] = {
    "add": add,
    "list": list_all,
    "show": show,
    "change": change,
    "pause": pause,
    "resume": resume,
    "check": check,
    "cancel": cancel,
    "delete": delete,
}


def _rules(options: Options) -> Options:
    """Return the flags that ``add`` and ``change`` share, if given, as arguments."""
    parsers: dict[str, Callable[[Any], Any]] = {
        "every": parse_interval,
        "when": parse_conditions,
        "ignore": lambda patterns: [each for each in patterns if each],
        "notify": lambda addresses: [each for each in addresses if each],
    }
    given = [name for name in parsers if options[name] is not None]
    return {name: parsers[name](options[name]) for name in given}


def _named(options: Options) -> Watch:
    """Return the actor's watch with the given id, or its only one of the given URL."""
    name, own = options["watch"].strip(), Watch.objects.filter(actor_id=options["actor"])
    try:
        found = list(own.filter(pk=UUID(name)))
    except ValueError:
        of_url = own.filter(url=parse_url(complete_url(name), field="The watch").href)
        found = list(of_url.filter(cancelled_at=None)[:2] or of_url[:2])
    if not found:
        raise InvalidInput(f"The actor {options['actor']!r} has no watch {name!r:.200}.")
    if found[1:]:
        raise InvalidInput("Several watches have this URL. Give an id from `watch list`.")
    return found[0]


def _note_missing_workers(output: Output) -> None:
    if not live_workers():
        output.note("No worker is alive. Nothing is checked until `manage.py runbrowserworker` is.")
