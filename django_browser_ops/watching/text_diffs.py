"""The real differences between two readings of a page's text."""

from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.matching import PatienceMatcher
from django_browser_ops.watching.markdown_order import unordered
from django_browser_ops.watching.noise import Noise
from django_browser_ops.watching.text_files import laid_out

CONTEXT_LINES = 3


def markdown_diff(before: str, after: str, *, name: str = "", noise: Noise | None = None) -> str:
    """Return a unified diff, or an empty string if the two differ only by order or noise.

    Its header calls both sides ``name``, if that is given.
    """
    if before == after:
        return ""
    noise = noise or Noise()
    old, new = laid_out(before).splitlines(), laid_out(after).splitlines()
    steady_old, steady_new = (list(map(noise.removed_from, lines)) for lines in (old, new))
    if unordered("\n".join(steady_old)) == unordered("\n".join(steady_new)):
        return ""
    lines = [f"--- {name or 'before'}", f"+++ {name or 'after'}"]
    for hunk in PatienceMatcher(steady_old, steady_new).get_grouped_opcodes(CONTEXT_LINES):
        first, last = hunk[0], hunk[-1]
        lines.append(f"@@ -{_range(first[1], last[2])} +{_range(first[3], last[4])} @@")
        for tag, i, i_end, j, j_end in hunk:
            if tag == "equal":
                lines += [f" {line}" for line in new[j:j_end]]
            else:
                lines += [f"-{line}" for line in old[i:i_end]]
                lines += [f"+{line}" for line in new[j:j_end]]
    return "\n".join([*lines, ""])


def text_fingerprint(text: str, noise: Noise) -> str:
    """Return a digest that texts share if they have no diff."""
    return digest_of(unordered("\n".join(map(noise.removed_from, laid_out(text).splitlines()))))


def _range(start: int, end: int) -> str:
    length = end - start
    return str(end) if length == 1 else f"{start + bool(length)},{length}"
