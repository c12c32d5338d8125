"""Scores a page with a Mamdani fuzzy system, whose sets and rules are read from text."""

import math
import re
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from fuzzy_core.arrays import Floats
from fuzzy_core.errors import InvalidInputError

_RANGES = {"occurrences": 10, "depth": 20, "rank": 10, "relevance": 100}
# A set is stored as its membership at these points, and is a straight line between them.
_POINTS = {variable: np.linspace(0, most, 201) for variable, most in _RANGES.items()}
_NUMBER = r"\s+(\d+(?:\.\d+)?)"
_SET = re.compile(rf"set\s+(\w+)\s+(\w+){_NUMBER * 4}")
_RULE = re.compile(r"if\s+(.+?)\s+then\s+relevance\s+is\s+(\w+)")
_CONDITION = re.compile(r"(occurrences|depth|rank)\s+is\s+(\w+)")


class _FuzzySet(NamedTuple):
    variable: str
    memberships: Floats  # at the variable's `_POINTS`


class _Rule(NamedTuple):
    conditions: list[_FuzzySet]
    outcome: str  # the name of a set of relevance


class Relevance:
    """A function that scores a page from 0 to 100 by the rules in `text`, or the default ones."""

    def __init__(self, text: str = "") -> None:
        self._sets: dict[tuple[str, str], _FuzzySet] = {}  # by variable and name
        self._rules: list[_Rule] = []
        text = text or files(__package__).joinpath("relevance.rules").read_text("utf-8")
        lines = (line.partition("#")[0].strip() for line in text.lower().splitlines())
        # Sets are read first, so a rule may come before a set that it names.
        for number, line in sorted(enumerate(lines, 1), key=lambda each: not _SET.match(each[1])):
            try:
                self._read(line)
            except (KeyError, ValueError) as error:
                raise InvalidInputError(
                    f"line {number} of the rules is neither a SET nor a rule with known sets"
                ) from error
        if not self._rules:
            raise InvalidInputError("the rules have no IF ... THEN line")

    def __call__(self, weighted_occurrences: int, depth: int, parent_rank: int = 0) -> float:
        values = {
            "occurrences": math.log1p(weighted_occurrences),
            "depth": depth,
            "rank": parent_rank,
        }
        # A rule is as strong as its weakest condition, and an outcome as its strongest rule.
        strengths: dict[str, float] = {}
        for rule in self._rules:
            strength = min(
                float(np.interp(values[variable], _POINTS[variable], memberships))
                for variable, memberships in rule.conditions
            )
            strengths[rule.outcome] = max(strength, strengths.get(rule.outcome, 0))
        score = _centroid(
            [(self._sets["relevance", name].memberships, each) for name, each in strengths.items()]
        )
        if score is None:
            where = ", ".join(f"{name} {value:.3g}" for name, value in values.items())
            raise InvalidInputError(f"none of the rules fires for {where}")
        return score

    def _read(self, line: str) -> None:
        """Store the set or rule on one line. Raises `KeyError` or `ValueError` for a bad line."""
        if found := _SET.fullmatch(line):
            variable, name, corners = found[1], found[2], list(map(float, found.groups()[2:]))
            if corners != sorted(corners):
                raise ValueError(line)
            self._sets[variable, name] = _FuzzySet(variable, _trapezoid(_POINTS[variable], corners))
        elif found := _RULE.fullmatch(line):
            conditions = [_CONDITION.fullmatch(each) for each in re.split(r"\s+and\s+", found[1])]
            sets = [self._sets[each[1], each[2]] for each in conditions if each]
            if len(sets) < len(conditions) or ("relevance", found[2]) not in self._sets:
                raise ValueError(line)
            self._rules.append(_Rule(sets, found[2]))
        elif line:
            raise ValueError(line)


def _trapezoid(points: Floats, corners: list[float]) -> Floats:
    """Return each point's membership, from 0 to 1, in the trapezoid with these four corners."""
    rising = np.interp(points, corners[:2], (0, 1))
    falling = np.interp(points, corners[2:], (1, 0))
    return np.where(points <= corners[2], rising, falling)


def _centroid(outcomes: list[tuple[Floats, float]]) -> float | None:
    """Return the centre of the area under the outcome sets, each cut off at its strength.

    An outcome is a set's memberships and its strength. The answer is None if there is no area.
    """
    points = _POINTS["relevance"]
    # The outline also bends wherever a set crosses the height at which it is cut off.
    bends = [points]
    for memberships, strength in outcomes:
        at = np.flatnonzero(np.diff(memberships >= strength))
        share = (strength - memberships[at]) / np.diff(memberships)[at]
        bends.append(points[at] + share * np.diff(points)[at])
    x = np.unique(np.concatenate(bends))
    y = np.max([np.interp(x, points, own).clip(max=strength) for own, strength in outcomes], axis=0)
    area = np.diff(x) @ (y[:-1] + y[1:]) / 2
    moment = np.diff(x) @ (x[:-1] * (2 * y[:-1] + y[1:]) + x[1:] * (y[:-1] + 2 * y[1:])) / 6
    return float(moment / area) if area else None
