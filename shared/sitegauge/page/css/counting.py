"""Counts what is in the blocks, dropping what a browser drops. This is the third step in reading a sheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, compress

from sitegauge.page.css.blocks import CONDITIONAL_RULES, Block, at_rule, split_blocks
from sitegauge.page.css.declarations import Declaration, DeclarationReader
from sitegauge.page.css.definitions import variable_rule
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


_Place = tuple[int, Specificity | None, bool]
"""Where a rule stands: its depth, the specificity of `&`, and whether it is under a condition. This is all that
reading it needs to know of other rules."""
_TOP: _Place = (0, None, False)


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
    reader.walk(split_blocks(reader.take(css)), _TOP, "")
    return reader.finish()


def read_style_attributes(styles: Iterable[str]) -> Sheet:
    """Reads `style` attributes, which add declarations but no rules or selectors."""
    reader = _Reader()
    for number, (style, count) in enumerate(Counter(styles).items()):
        text = reader.take(style, count)
        if "{" in text:
            rule = split_blocks(f"*{{{text}}}")
            text = ";".join(rule.bodies or rule.blocks[0].statements)
        for _ in range(count):
            reader.add_declarations(text, 0, f"[style={number}]", is_conditional=False)
    return reader.finish()


class _Reader:
    """Walks the blocks of one sheet, and adds what it finds to a `Sheet`."""

    def __init__(self) -> None:
        self._sheet = Sheet()
        self._rules: defaultdict[tuple[_Place, bool], _Rules] = defaultdict(_Rules)
        """The style rules by their place, and by whether other rules are nested in them."""
        self._bodies: defaultdict[int, list[str]] = defaultdict(list)
        """The bodies of the blocks that are not style rules, by depth."""
        self._at_rules: list[tuple[str, str]] = []
        self._at_rule_depths: list[int] = []
        self._variable_rules: defaultdict[tuple[str, bool], list[str]] = defaultdict(list)
        self._variable_bodies: dict[str, list[Declaration]] = {}
        """The declarations of the bodies that set custom properties."""
        self._selector_readers = Memo(partial(SelectorReader, {}))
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
            rules = self._rules[place, False]
            rules.selectors += block.selectors
            rules.bodies += block.bodies
            rules.outermost += [outermost] * len(block.selectors)
        if not block.holds_declarations and (block.statements[1:] or block.statements[0].strip(SPACE)):
            self._add_statements_among_rules(";".join(block.statements), place[0], layer)
        for inner in block.blocks:
            if inner.at_name:
                self._walk_at_rule(inner, place, outermost, layer)
            else:
                self._walk_parent_rule(inner, place, outermost, layer)

    def add_declarations(self, body: str, depth: int, selector: str, *, is_conditional: bool) -> None:
        """Takes in the declarations of a block that is not a style rule."""
        self._bodies[depth].append(body)
        if "--" in body and _sets_variables(body):
            self._variable_rules[body, is_conditional].append(selector)

    def finish(self) -> Sheet:
        sheet = self._sheet
        for (place, hold_rules), rules in self._rules.items():
            while rules.selectors:
                self._count_rules(rules.take_batch(), place, hold_rules)
        for depth, bodies in self._bodies.items():
            self._count_declarations(bodies, depth)
        for (body, is_conditional), selectors in self._variable_rules.items():
            sheet.variable_rules.append(variable_rule(selectors, body, self._variable_bodies[body], is_conditional))
        sheet.at_rules.update(self._at_rules)
        sheet.at_rule_depths.update(self._at_rule_depths)
        return sheet

    def _walk_parent_rule(self, rule: Block, place: _Place, outermost: str, layer: str) -> None:
        depth, parent, is_conditional = place
        rules = self._rules[place, True]
        rules.selectors.append(rule.prelude)
        rules.bodies.append(";".join(rule.statements))
        rules.outermost.append(outermost)
        if heaviest := self._heaviest[rule.prelude, parent]:
            self.walk(rule, (depth + 1, heaviest, is_conditional), outermost or rule.prelude[:_LONGEST_CONTEXT], layer)

    def _heaviest_selector(self, rule: tuple[str, Specificity | None]) -> Specificity | None:
        """Returns the specificity of `&` within this rule, or None if the rule is invalid."""
        text, parent = rule
        selectors = self._selector_readers[parent].read_list(shapes([text])[0])
        return max([selector.specificity for selector in selectors], default=None)

    def _walk_at_rule(self, rule: Block, place: _Place, outermost: str, layer: str) -> None:
        depth, parent, is_conditional = place
        self._count_at_rule(rule.at_name, rule.prelude, depth)
        kind = rule.at_name if rule.at_name in _GROUPING_RULES else unprefixed(rule.at_name)
        if kind == "layer" and rule.prelude:
            self._sheet.layers_filled.add(layer + rule.prelude)
            layer = f"{layer}{rule.prelude}."[:_LONGEST_CONTEXT]
        if kind in _GROUPING_RULES:
            is_conditional = is_conditional or kind != "layer"
            if rule.holds_declarations:
                self.add_declarations(";".join(rule.statements), depth, outermost, is_conditional=is_conditional)
            self.walk(rule, (depth + 1, (0, 0, 0) if kind == "scope" else parent, is_conditional), outermost, layer)
        elif outermost:
            return  # a style rule can hold no other kind of at-rule
        elif kind == "keyframes":
            self._count_keyframes(rule, depth + 1)
        elif kind in _DESCRIPTOR_RULES:
            self._count_descriptors(rule, depth)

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
        self._at_rules.append((name, prelude))
        self._at_rule_depths.append(depth)

    def _count_keyframes(self, rule: Block, depth: int) -> None:
        for selector, body in zip(rule.selectors, rule.bodies, strict=True):
            offsets = split_list(selector.lower())
            if all(map(_KEYFRAME.fullmatch, offsets)):
                for offset in offsets:
                    self._sheet.keyframe_selectors[offset] += 1
                if "!" in body:
                    self._sheet.important_in_keyframes += sum(
                        important for *_, important in self._declarations.read_one(body)
                    )
                self.add_declarations(body, depth, "@keyframes", is_conditional=True)
            else:
                self._sheet.invalid_rules[selector] += 1

    def _count_descriptors(self, rule: Block, depth: int) -> None:
        body = ";".join(rule.statements)
        self._bodies[depth].append(body)
        descriptors = {name: value for name, value, _ in self._declarations.read_one(body)}
        if rule.at_name == "font-face":
            self._sheet.font_faces.append(descriptors)
        elif rule.at_name == "property" and "initial-value" in descriptors:
            self._sheet.initial_values[rule.prelude] = descriptors["initial-value"]
        for inner in rule.blocks:
            if inner.at_name:  # such as a page's margin boxes
                self._count_at_rule(inner.at_name, inner.prelude, depth + 1)
                self._count_descriptors(inner, depth + 1)

    def _count_rules(self, rules: _Rules, place: _Place, hold_rules: bool) -> None:
        depth, parent, is_conditional = place
        sheet, read_list = self._sheet, self._selector_readers[parent].read_list
        rule_shapes = shapes(rules.selectors)
        sizes = {}
        for shape, count in Counter(rule_shapes).items():
            selectors = read_list(shape)
            sizes[shape] = len(selectors)
            for selector in selectors:
                sheet.selectors[selector] = sheet.selectors.get(selector, 0) + count
        selector_counts = list(map(sizes.__getitem__, rule_shapes))
        if not all(sizes.values()):
            sheet.invalid_rules.update(compress(rules.selectors, (not count for count in selector_counts)))
            columns = (rules.selectors, rules.bodies, rules.outermost)
            rules = _Rules(*(list(compress(column, selector_counts)) for column in columns))
        declaration_counts = self._count_declarations(rules.bodies, depth)

        sheet.rules.update(zip(filter(None, selector_counts), declaration_counts, strict=True))
        sheet.rule_depths[depth] += len(rules.selectors)
        if not hold_rules:
            sheet.empty_rules += declaration_counts.count(0)
        sheet.selector_depths[depth] += sum(selector_counts)
        self._count_selector_texts(rules.selectors, parent, has_ids="#" in "".join(sizes))
        if self._variable_bodies:
            every_rule = zip(rules.selectors, rules.bodies, rules.outermost, strict=True)
            for text, body, outermost in compress(every_rule, map(self._variable_bodies.__contains__, rules.bodies)):
                self._variable_rules[body, is_conditional].append(f"{outermost} {text}" if outermost else text)

    def _count_selector_texts(self, selector_lists: list[str], parent: Specificity | None, *, has_ids: bool) -> None:
        texts = [text for text in selector_lists if "," not in text]
        if len(texts) < len(selector_lists):
            texts += [text for listed in selector_lists if "," in listed for text in split_list(listed)]
        self._sheet.selector_texts.update(texts)
        if with_hash := has_ids and [text for text in texts if "#" in text]:
            read_list = self._selector_readers[parent and (0, 0, 0)].read_list
            has_id = (read_list(shape)[0].specificity[0] for shape in shapes(with_hash))
            self._sheet.id_selectors.update(compress(with_hash, has_id))

    def _count_declarations(self, bodies: list[str], depth: int) -> list[int]:
        """Counts what the bodies hold, and returns the number of declarations in each."""
        sheet, repeats = self._sheet, Counter(bodies)
        distinct = self._declarations.read(repeats)
        counts = sheet.declarations
        counts.update(chain.from_iterable(distinct.values()))
        for (body, declarations), times in zip(distinct.items(), repeats.values(), strict=True):
            if times > 1:
                for declaration in declarations:
                    counts[declaration] += times - 1
            if "--" in body and _sets_variables(body):
                self._variable_bodies[body] = declarations
        sizes = list(map(len, map(distinct.__getitem__, bodies)))
        sheet.declaration_depths[depth] += sum(sizes)

        others = self._declarations.others
        for statement in chain.from_iterable(filter(None, map(others.get, bodies))) if others else ():
            name, prelude = at_rule(statement)
            if name:
                self._count_at_rule(name, prelude, depth + 1)
            else:
                sheet.invalid_declarations[prelude] += 1
        return sizes


def _sets_variables(body: str) -> bool:
    """Tells quickly whether a block may set a custom property. It can wrongly say yes."""
    return body.count("--") > body.count("(--")


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))
