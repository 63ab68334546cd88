"""Checks the CSS selectors that are matched in a snapshot, and translates them to XPath."""

import re
from itertools import accumulate
from urllib.parse import quote, unquote

import cssselect
from cssselect import ExpressionError, SelectorError
from cssselect.parser import CombinedSelector, Function, Tree, parse_series, tokenize
from cssselect.xpath import XPathExpr

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.action import MAX_SELECTOR_LENGTH
from django_browser_ops.values.text import check_text

BOUNDARY = " >> "
PLACE_OF_TYPE = "place-of-type"
"""The XPath function that whoever evaluates a translation must provide. It returns an element's
place among its siblings with the same tag, counted from the last if its argument is true."""

# libxml2 refuses an expression that is nested about 500 deep.
_MAX_XPATH_DEPTH = 200
# `:nth-child(… of …)` repeats its condition, which so grows exponentially when it is nested.
_MAX_CONDITION_LENGTH = 100_000
_BOUNDARY = re.compile(r"""\s>>\s(?=[^"']*(?:"[^"]*"[^"']*)*$)""")
_XPATH_STRING = re.compile(r"""'[^']*'|"[^"]*["]""")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TAKE_SELECTORS = {"is", "matches", "not", "nth-child", "nth-last-child", "where"}
_BACKWARDS = {
    " ": "ancestor::*",
    ">": "parent::*",
    "+": "preceding-sibling::*[1]",
    "~": "preceding-sibling::*",
}


def check_selector(
    name: str, value: object, *, relative: bool = False, max_length: int = MAX_SELECTOR_LENGTH
) -> str:
    """Return a selector that ``Snapshot.select`` can match, or raise ``InvalidInput``.

    Args:
        name: What the error calls the value.
        value: The selector.
        relative: Whether it is matched from an element, and so may start with a combinator.
        max_length: The most characters that it may have.
    """
    selector = check_text(name, value, max_length=max_length).strip()
    if not relative and selector.startswith((">", "+", "~")):
        raise InvalidInput(f"{name} cannot be used: it starts with {selector[0]!r}.")
    try:
        to_xpaths(selector)
    except SelectorError as error:
        raise InvalidInput(f"{name} cannot be used: {error!s:.400}") from None
    return selector


def to_xpaths(selector: str) -> list[str]:
    """Return the XPath for each part between ``BOUNDARY`` marks, or raise ``SelectorError``."""
    first, *rest = _BOUNDARY.split(selector)
    inner = [part.replace(":host", ":scope", 1).replace(":root", ":scope > *", 1) for part in rest]
    try:
        return [_checked(_Translator().css_to_xpath(_prepared(part))) for part in (first, *inner)]
    except RecursionError:
        raise ExpressionError("it has too many parts.") from None


def _checked(xpath: str) -> str:
    outline = _XPATH_STRING.sub("", xpath)
    if re.search(r"[^:]:[^:]", outline):
        raise ExpressionError("namespace prefixes are not supported.")
    if _NOT_XML.search(xpath):
        raise ExpressionError("it has a control character, which no page can hold.")
    depths = accumulate(1 if mark in "([" else -1 for mark in re.findall(r"[][()]", outline))
    if max(depths, default=0) > _MAX_XPATH_DEPTH:
        raise ExpressionError("it has too many parts.")
    return xpath


def _prepared(css: str, *, relative: bool = True) -> str:
    """Rewrite the syntax that cssselect's parser lacks.

    A leading combinator gains ``:scope``. A pseudo-class that takes selectors becomes
    ``:_nested(name "argument")``, whose argument ``_Translator`` parses in its turn.
    """
    tokens = [token for token in tokenize(css) if token.type != "S"]
    pieces: list[str] = []
    copied = depth = 0
    opened: tuple[int, int] | None = None  # The index and depth of that pseudo-class's bracket.
    for index, token in enumerate(tokens):
        if token.is_delim("("):
            if not opened and index > 1 and tokens[index - 2].is_delim(":"):
                takes_selectors = str(tokens[index - 1].value).lower() in _TAKE_SELECTORS
                opened = (index, depth) if takes_selectors else None
            depth += 1
        elif token.is_delim(")"):
            depth -= 1
            if opened and opened[1] == depth:
                name, bracket = tokens[opened[0] - 1], tokens[opened[0]]
                argument = quote(css[bracket.pos + 1 : token.pos])
                pieces += css[copied : name.pos], f'_nested({name.value} "{argument}"'
                copied, opened = token.pos, None
        elif token.is_delim(">", "+", "~") and relative and not depth:
            if not index or tokens[index - 1].is_delim(","):
                pieces += css[copied : token.pos], ":scope "
                copied = token.pos
        elif opened and tokens[index - 1].is_delim(":") and str(token.value).lower() == "scope":
            raise ExpressionError(":scope may stand only at the start.")
    return "".join([*pieces, css[copied:]])


class _Translator(cssselect.HTMLTranslator):
    """cssselect's translator, with the parts of Selectors Level 4 that it lacks."""

    def xpath__nested_function(self, xpath: XPathExpr, function: Function) -> XPathExpr:
        if function.argument_types() != ["IDENT", "STRING"]:
            raise ExpressionError(f"The pseudo-class :{function.name}() is unknown")
        name, argument = (unquote(str(token.value)) for token in function.arguments)
        name = name.lower()
        if not name.startswith("nth-"):
            matches = self._matches_any(argument)
            return xpath.add_condition(f"not({matches})" if name == "not" else matches)
        series, *of = re.split(r"(?i)\s+of\b\s*", argument, maxsplit=1)
        siblings = "following-sibling::*" if "last" in name else "preceding-sibling::*"
        if of:
            matches = self._matches_any(of[0])
            xpath.add_condition(matches)
            siblings += f"[{matches}]"
        return xpath.add_condition(_is_in_series(f"(count({siblings}) + 1)", series))

    def _matches_any(self, css: str) -> str:
        """Return the condition that an element matches a list of selectors."""
        selectors = cssselect.parse(_prepared(css, relative=False))
        if any(selector.pseudo_element for selector in selectors):
            raise ExpressionError("Pseudo-elements are not supported.")
        condition = " or ".join(f"({self._matches(each.parsed_tree)})" for each in selectors)
        if len(condition) > _MAX_CONDITION_LENGTH:
            raise ExpressionError("it has too many parts.")
        return condition

    def _matches(self, selector: Tree) -> str:
        if isinstance(selector, CombinedSelector):
            return f"({self._matches(selector.subselector)}) and {self._look_back(selector)}"
        xpath = self.xpath(selector)
        xpath.add_name_test()
        return xpath.condition or "true()"

    def _look_back(self, selector: CombinedSelector) -> str:
        """Return the path from an element to what stands left of the selector's last combinator."""
        axis, left = _BACKWARDS[selector.combinator], selector.selector
        if isinstance(left, CombinedSelector) and selector.combinator == left.combinator != "+":
            # The nearest match will do, and trying the others would take exponential time.
            return f"{axis}[{self._matches(left.subselector)}][1]/{self._look_back(left)}"
        return f"{axis}[{self._matches(left)}]"

    def xpath_direct_adjacent_combinator(self, left: XPathExpr, right: XPathExpr) -> XPathExpr:
        # cssselect tests every later sibling, which takes quadratic time over a table's rows.
        return left.join("/following-sibling::*[1]/self::", right)

    def xpath_nth_of_type_function(self, xpath: XPathExpr, function: Function) -> XPathExpr:
        if xpath.element != "*":  # This is faster for the selectors that snapshots write.
            return super().xpath_nth_of_type_function(xpath, function)
        return xpath.add_condition(_is_in_series(f"{PLACE_OF_TYPE}(0)", _text_of(function)))

    def xpath_nth_last_of_type_function(self, xpath: XPathExpr, function: Function) -> XPathExpr:
        return xpath.add_condition(_is_in_series(f"{PLACE_OF_TYPE}(1)", _text_of(function)))

    def xpath_first_of_type_pseudo(self, xpath: XPathExpr) -> XPathExpr:
        return xpath.add_condition(f"{PLACE_OF_TYPE}(0) = 1")

    def xpath_last_of_type_pseudo(self, xpath: XPathExpr) -> XPathExpr:
        return xpath.add_condition(f"{PLACE_OF_TYPE}(1) = 1")

    def xpath_only_of_type_pseudo(self, xpath: XPathExpr) -> XPathExpr:
        return self.xpath_last_of_type_pseudo(self.xpath_first_of_type_pseudo(xpath))

    def xpath_any_link_pseudo(self, xpath: XPathExpr) -> XPathExpr:
        return xpath.add_condition("@href and (self::a or self::area)")

    def xpath_open_pseudo(self, xpath: XPathExpr) -> XPathExpr:
        return xpath.add_condition("@open and (self::details or self::dialog)")

    def xpath_required_pseudo(self, xpath: XPathExpr) -> XPathExpr:
        return xpath.add_condition("@required and (self::input or self::select or self::textarea)")

    def xpath_optional_pseudo(self, xpath: XPathExpr) -> XPathExpr:
        return xpath.add_condition(
            "not(@required) and (self::input or self::select or self::textarea)"
        )


def _text_of(function: Function) -> str:
    return "".join(str(token.value) for token in function.arguments)


def _is_in_series(place: str, series: str) -> str:
    """Return the condition that a place is in a series such as ``2n+1``."""
    try:
        tokens = [token for token in tokenize(series) if token.type not in ("S", "EOF")]
        step, first = parse_series(tokens)
    except ValueError:
        raise ExpressionError(f"Invalid series: {series!r}") from None
    if not step:
        return f"{place} = {first}"
    offset = f"({place} - {first})"
    return f"{offset} mod {step} = 0 and {offset} * {step} >= 0"
