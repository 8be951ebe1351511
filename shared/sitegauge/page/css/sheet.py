"""Holds the contents of a style sheet as counts of distinct things, so that sheets add up to a site."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from sitegauge.page.css.declarations import Declaration
from sitegauge.page.css.definitions import Definitions, VariableRule
from sitegauge.page.css.selectors import Selector


@dataclass(eq=False)
class Sheet:
    """The counts for one style sheet, or for several. All text in it is masked.

    It depends on the sheet's text alone, and nothing changes it once it is read. So pages may share it.
    """

    size: int = 0
    lines: int = 0
    comments: int = 0
    comment_size: int = 0
    data_urls: Counter[tuple[str, int]] = field(default_factory=Counter)
    """Counts the `data:` URLs by media type and size."""

    at_rules: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Counts the at-rules by name and prelude."""
    at_rule_depths: Counter[int] = field(default_factory=Counter)
    font_faces: list[dict[str, str]] = field(default_factory=list)
    layers_ordered: set[str] = field(default_factory=set)
    layers_filled: set[str] = field(default_factory=set)

    rules: Counter[tuple[int, int]] = field(default_factory=Counter)
    """Counts the style rules by their numbers of selectors and of declarations."""
    rule_depths: Counter[int] = field(default_factory=Counter)
    empty_rules: int = 0
    invalid_rules: Counter[str] = field(default_factory=Counter)

    selectors: Counter[Selector] = field(default_factory=Counter)
    selector_depths: Counter[int] = field(default_factory=Counter)
    selector_texts: set[str] = field(default_factory=set)
    id_selectors: Counter[str] = field(default_factory=Counter)
    keyframe_selectors: Counter[str] = field(default_factory=Counter)

    declarations: Counter[Declaration] = field(default_factory=Counter)
    declaration_depths: Counter[int] = field(default_factory=Counter)
    important_in_keyframes: int = 0
    invalid_declarations: Counter[str] = field(default_factory=Counter)
    variable_rules: list[VariableRule] = field(default_factory=list)
    initial_values: dict[str, str] = field(default_factory=dict)
    """The initial values that `@property` rules give to custom properties."""

    @cached_property
    def definitions(self) -> Definitions:
        return Definitions(self.variable_rules, self.initial_values)
