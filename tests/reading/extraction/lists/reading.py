from django_browser_ops.reading.extraction import extract
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.schemas.parsing import parse_schema

URL = "https://shop.test/"
DATE = {"type": "string", "format": "date"}


def objects(*strings, required=(), **others):
    properties = dict.fromkeys(strings, "string") | others
    typed = {k: {"type": v} if isinstance(v, str) else v for k, v in properties.items()}
    return {"type": "object", "properties": typed, "required": list(required)}


def array(item):
    return {"type": "array", "items": {"type": item} if isinstance(item, str) else item}


def extraction(page, name, item):
    if isinstance(page, str):
        page = Snapshot.from_html(f'<html lang="en-US"><body>{page}', url=URL)
    return extract(page, parse_schema(objects(**{name: array(item)})))


def read(page, name, item):
    return extraction(page, name, item).data.get(name)


def each(template, *rows):
    return "".join(template.format(*row if isinstance(row, tuple) else [row]) for row in rows)
