"""Chooses the reader of an office file by what it holds."""

from django_browser_ops.errors import BrowserOpsError, UnsupportedContent
from django_browser_ops.reading.documents.document import Document, Limits
from django_browser_ops.reading.documents.office import docx, opendocument, pptx, xls, xlsx
from django_browser_ops.reading.documents.office.output import Full, Output
from django_browser_ops.reading.documents.office.package import Package, name_of
from django_browser_ops.values.files import COMPOUND_FILE

_BY_FOLDER = {"word": docx.write, "xl": xlsx.write, "ppt": pptx.write}
_DRAWN_FOLDERS = {"charts", "diagrams", "embeddings", "ObjectReplacements"}


def read(content: bytes, limits: Limits) -> Document:
    output = Output(limits)
    try:
        if content.startswith(COMPOUND_FILE):
            xls.write(content, output)
        else:
            _write_package(Package(content), output)
    except Full as full:
        output.leave_out(f"The file was read up to its limit of {full}.")
    except (BrowserOpsError, MemoryError):
        raise
    except Exception as error:
        # The parsers raise errors of every class for a file that breaks their assumptions.
        raise UnsupportedContent(f"The office file is damaged ({type(error).__name__}).") from None
    return output.document()


def _write_package(package: Package, output: Output) -> None:
    if any(_DRAWN_FOLDERS.intersection(name.split("/")[:-1]) for name in package.names):
        output.warn("The file's charts, diagrams and embedded objects were not read.")
    if package.has("META-INF/manifest.xml") or package.has("content.xml"):
        opendocument.write(package, output)
        return
    main = package.related("", "officeDocument")
    write = _BY_FOLDER.get(main.partition("/")[0])
    if write is None or not main.endswith(".xml"):
        raise UnsupportedContent("The file is an archive, or an office format that is not read.")
    if package.has(properties := package.related("", "core-properties")):
        titles = (each.text for each in package.tree(properties) if name_of(each) == "title")
        output.title = next(titles, None) or ""
    write(package, main, output)
