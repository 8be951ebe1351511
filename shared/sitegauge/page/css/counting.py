"""Counts what is in the blocks, dropping what a browser drops. This is the third step in reading a sheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, compress
from typing import NamedTuple

from sitegauge.page.css.blocks import CONDITIONAL_RULES, Block, at_rule, split_blocks
from sitegauge.page.css.declarations import DeclarationReader
from sitegauge.page.css.masking import mask
from sitegauge.page.css.selectors import SelectorReader, Specificity, shapes
from sitegauge.page.css.sheet import Sheet
from sitegauge.page.css.syntax import SPACE, Memo, split_list, unprefixed

_GROUPING_RULES = CONDITIONAL_RULES | {"layer", "scope"}
_DESCRIPTOR_RULES = frozenset(
    "font-face page property counter-style font-feature-values font-palette-values view-transition position-try "
    "viewport color-profile function".split()
)
_BATCH = 50_000
_LONGEST_CONTEXT = 500
"""A selector or a layer's name is cut to this length, since it is copied for each rule within."""
_MEDIA_TYPE = re.compile(r"[^;,]*")
_KEYFRAME = re.compile(r"from|to|(?:[a-z-]+\s+)?[+-]?[\d.]+(?:e[+-]?\d+)?%", re.A)


class _Place(NamedTuple):
    """Where a rule stands. This is all that reading it needs to know of other rules."""

    depth: int = 0
    parent: Specificity | None = None
    is_conditional: bool = False
    holds_rules: bool = False
    """Whether other rules are nested in it, so that it is not empty even without declarations."""


@dataclass(slots=True)
class _Rules:
    """The style rules of one place, which are read together."""

    selectors: list[str] = field(default_factory=list)
    bodies: list[str] = field(default_factory=list)
    outermost: list[str] = field(default_factory=list)
    """For each rule, the selector of the outermost style rule around it, if any."""

    def take_batch(self) -> "_Rules":
        """Removes and returns the next batch of rules. Batches bound the memory that work on a huge sheet takes."""
        columns = (self.selectors, self.bodies, self.outermost)
        batch = _Rules(*(column[:_BATCH] for column in columns))
        for column in columns:
            del column[:_BATCH]
        return batch


def read_sheet(css: str) -> Sheet:
    reader = _Reader()
    reader.walk(split_blocks(reader.take(css)), _Place(), "")
    return reader.finish()


def read_style_attributes(styles: Iterable[str]) -> Sheet:
    """Reads `style` attributes, which add declarations but no rules or selectors."""
    reader = _Reader()
    for number, (style, count) in enumerate(Counter(styles).items()):
        text = reader.take(style, count)
        if "{" in text:
            rule = split_blocks(f"*{{{text}}}")
            text = ";".join(rule.bodies or rule.blocks[0].statements)
        reader.add_declarations(text, _Place(), f"[style={number}]", count)
    return reader.finish()


class _Reader:
    """Walks the blocks of one sheet, and adds what it finds to a `Sheet`."""

    def __init__(self) -> None:
        self._sheet = Sheet()
        self._rules: defaultdict[_Place, _Rules] = defaultdict(_Rules)
        self._bodies: defaultdict[int, list[str]] = defaultdict(list)
        """The bodies of the blocks that are not style rules, by depth."""
        self._variable_rules: defaultdict[tuple[str, bool], list[str]] = defaultdict(list)
        self._selector_readers = Memo(SelectorReader)
        self._declarations = DeclarationReader()
        self._heaviest = Memo(self._heaviest_selector)

    def take(self, css: str, count: int = 1) -> str:
        """Counts what masking takes out of sight, and gives the masked text."""
        sheet, masked = self._sheet, mask(css)
        sheet.size += _size(css) * count
        sheet.lines += (css.count("\n") + (css[-1:] not in "\n")) * count
        sheet.comments += masked.comments.total() * count
        sheet.comment_size += _size("".join(masked.comments.elements())) * count
        for url, times in masked.data_urls.items():
            media_type = _MEDIA_TYPE.findall(url[5:105])[0].strip().lower() or "text/plain"
            sheet.data_urls[media_type, _size(url)] += times * count
        return masked.text

    def walk(self, block: Block, place: _Place, outermost: str, layer: str = "") -> None:
        """Takes in what is nested in `block`. `layer` is the name of the layer around it, with a dot."""
        if block.selectors:
            self._add_rules(block.selectors, block.bodies, place, outermost)
        if not block.holds_declarations and (block.statements[1:] or block.statements[0].strip(SPACE)):
            self._add_statements_among_rules(";".join(block.statements), place.depth, layer)
        for inner in block.blocks:
            if inner.at_name:
                self._walk_at_rule(inner, place, outermost, layer)
            else:
                self._walk_parent_rule(inner, place, outermost, layer)

    def add_declarations(self, body: str, place: _Place, selector: str, count: int = 1) -> None:
        """Takes in the declarations of a block that is not a style rule."""
        self._bodies[place.depth] += [body] * count
        if _sets_variables(body):
            self._variable_rules[body, place.is_conditional] += [selector] * count

    def finish(self) -> Sheet:
        sheet = self._sheet
        for place, rules in self._rules.items():
            while rules.selectors:
                self._count_rules(rules.take_batch(), place)
        for depth, bodies in self._bodies.items():
            self._count_declarations(bodies, depth)
        for (body, is_conditional), selectors in self._variable_rules.items():
            sheet.variable_rules.append((selectors, self._declarations.bodies[body], is_conditional))
        return sheet

    def _add_rules(self, selectors: list[str], bodies: list[str], place: _Place, outermost: str) -> None:
        rules = self._rules[place]
        rules.selectors += selectors
        rules.bodies += bodies
        rules.outermost += [outermost] * len(selectors)

    def _walk_parent_rule(self, rule: Block, place: _Place, outermost: str, layer: str) -> None:
        self._add_rules([rule.prelude], [";".join(rule.statements)], place._replace(holds_rules=True), outermost)
        if heaviest := self._heaviest[rule.prelude, place.parent]:
            inside = _Place(place.depth + 1, heaviest, place.is_conditional)
            self.walk(rule, inside, outermost or rule.prelude[:_LONGEST_CONTEXT], layer)

    def _heaviest_selector(self, rule: tuple[str, Specificity | None]) -> Specificity | None:
        """Returns the specificity of `&` within this rule, or None if the rule is invalid."""
        text, parent = rule
        selectors = self._selector_readers[parent].lists[shapes([text])[0]]
        return max([selector.specificity for selector in selectors], default=None)

    def _walk_at_rule(self, rule: Block, place: _Place, outermost: str, layer: str) -> None:
        self._count_at_rule(rule.at_name, rule.prelude, place.depth)
        kind = unprefixed(rule.at_name)
        if kind == "layer" and rule.prelude:
            self._sheet.layers_filled.add(layer + rule.prelude)
            layer = f"{layer}{rule.prelude}."[:_LONGEST_CONTEXT]
        if kind in _GROUPING_RULES:
            parent = (0, 0, 0) if kind == "scope" else place.parent
            inside = _Place(place.depth + 1, parent, place.is_conditional or kind != "layer")
            if rule.holds_declarations:
                self.add_declarations(
                    ";".join(rule.statements), _Place(place.depth, parent, inside.is_conditional), outermost
                )
            self.walk(rule, inside, outermost, layer)
        elif outermost:
            return  # a style rule can hold no other kind of at-rule
        elif kind == "keyframes":
            self._count_keyframes(rule, _Place(place.depth + 1, is_conditional=True))
        elif kind in _DESCRIPTOR_RULES:
            self._count_descriptors(rule, place.depth)

    def _add_statements_among_rules(self, statements: str, depth: int, layer: str) -> None:
        for statement in statements.split(";"):
            name, prelude = at_rule(statement.strip(SPACE))
            if name:
                self._count_at_rule(name, prelude, depth)
            elif prelude:
                self._sheet.invalid_rules[prelude] += 1
            if name == "layer":
                self._sheet.layers_ordered.update(layer + each for each in split_list(prelude))

    def _count_at_rule(self, name: str, prelude: str, depth: int) -> None:
        self._sheet.at_rules[name, prelude] += 1
        self._sheet.at_rule_depths[depth] += 1

    def _count_keyframes(self, rule: Block, inside: _Place) -> None:
        for selector, body in zip(rule.selectors, rule.bodies, strict=True):
            offsets = split_list(selector.lower())
            if all(map(_KEYFRAME.fullmatch, offsets)):
                for offset in offsets:
                    self._sheet.keyframe_selectors[offset] += 1
                if "!" in body:
                    self._sheet.important_in_keyframes += sum(
                        important for *_, important in self._declarations.bodies[body]
                    )
                self.add_declarations(body, inside, "@keyframes")
            else:
                self._sheet.invalid_rules[selector] += 1

    def _count_descriptors(self, rule: Block, depth: int) -> None:
        body = ";".join(rule.statements)
        self._bodies[depth].append(body)
        descriptors = {name: value for name, value, _ in self._declarations.bodies[body]}
        if rule.at_name == "font-face":
            self._sheet.font_faces.append(descriptors)
        elif rule.at_name == "property" and "initial-value" in descriptors:
            self._sheet.initial_values[rule.prelude] = descriptors["initial-value"]
        for inner in rule.blocks:
            if inner.at_name:  # such as a page's margin boxes
                self._count_at_rule(inner.at_name, inner.prelude, depth + 1)
                self._count_descriptors(inner, depth + 1)

    def _count_rules(self, rules: _Rules, place: _Place) -> None:
        sheet, lists = self._sheet, self._selector_readers[place.parent].lists
        rule_shapes = shapes(rules.selectors)
        selector_counts = list(map(len, map(lists.__getitem__, rule_shapes)))
        if not all(selector_counts):
            sheet.invalid_rules.update(compress(rules.selectors, (not count for count in selector_counts)))
            columns = (rules.selectors, rules.bodies, rules.outermost)
            rules = _Rules(*(list(compress(column, selector_counts)) for column in columns))
        declaration_counts = list(map(len, map(self._declarations.bodies.__getitem__, rules.bodies)))

        sheet.rules.update(zip(filter(None, selector_counts), declaration_counts, strict=True))
        sheet.rule_depths[place.depth] += len(rules.selectors)
        if not place.holds_rules:
            sheet.empty_rules += declaration_counts.count(0)
        sheet.selector_depths[place.depth] += sum(selector_counts)
        for shape, count in Counter(rule_shapes).items():
            for selector in lists[shape]:
                sheet.selectors[selector] += count
        self._count_selector_texts(rules.selectors, place)
        self._count_declarations(rules.bodies, place.depth)
        setting = {body for body in set(rules.bodies) if "--" in body and _sets_variables(body)}
        for text, body, outermost in (
            zip(rules.selectors, rules.bodies, rules.outermost, strict=True) if setting else ()
        ):
            if body in setting:
                self._variable_rules[body, place.is_conditional].append(f"{outermost} {text}" if outermost else text)

    def _count_selector_texts(self, selector_lists: list[str], place: _Place) -> None:
        texts = [text for text in selector_lists if "," not in text]
        texts += [text for listed in selector_lists if "," in listed for text in split_list(listed)]
        self._sheet.selector_texts.update(texts)
        if with_hash := [text for text in texts if "#" in text]:
            lists = self._selector_readers[place.parent and (0, 0, 0)].lists
            has_id = (lists[shape][0].specificity[0] for shape in shapes(with_hash))
            self._sheet.id_selectors.update(compress(with_hash, has_id))

    def _count_declarations(self, bodies: list[str], depth: int) -> None:
        sheet, others = self._sheet, self._declarations.others
        declarations = list(map(self._declarations.bodies.__getitem__, bodies))
        sheet.declarations.update(chain.from_iterable(declarations))
        sheet.declaration_depths[depth] += sum(map(len, declarations))
        for statement in filter(others.__contains__, ";".join(bodies).split(";")) if others else ():
            name, prelude = at_rule(statement.strip(SPACE))
            if name:
                self._count_at_rule(name, prelude, depth + 1)
            else:
                sheet.invalid_declarations[prelude] += 1


def _sets_variables(body: str) -> bool:
    """Tells quickly whether a block may set a custom property. It can wrongly say yes."""
    return body.count("--") > body.count("(--")


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))
