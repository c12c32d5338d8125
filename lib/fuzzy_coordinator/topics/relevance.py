"""Scores a page with a Mamdani fuzzy system, whose sets and rules are read from text."""

import math
import operator
import re
from functools import reduce
from importlib.resources import files

import numpy as np
import skfuzzy
from skfuzzy import control

from fuzzy_core.errors import InvalidInputError

_RANGES = {"occurrences": 10, "depth": 20, "rank": 10, "relevance": 100}
_NUMBER = r"\s+(\d+(?:\.\d+)?)"
_SET = re.compile(rf"set\s+(\w+)\s+(\w+){_NUMBER * 4}")
_RULE = re.compile(r"if\s+(.+?)\s+then\s+relevance\s+is\s+(\w+)")
_CONDITION = re.compile(r"(occurrences|depth|rank)\s+is\s+(\w+)")


class Relevance:
    """Not to be shared between threads."""

    def __init__(self, text: str = "") -> None:
        self._variables = {
            name: (control.Consequent if name == "relevance" else control.Antecedent)(
                np.linspace(0, most, 201), name
            )
            for name, most in _RANGES.items()
        }
        rules = []
        text = text or files(__package__).joinpath("relevance.rules").read_text("utf-8")
        lines = (line.partition("#")[0].strip() for line in text.lower().splitlines())
        # Sets first: scikit-fuzzy loses track of one that is replaced after a rule has used it.
        for number, line in sorted(enumerate(lines, 1), key=lambda each: not _SET.match(each[1])):
            try:
                rules += self._read(line)
            except (KeyError, ValueError) as error:
                raise InvalidInputError(
                    f"line {number} of the rules is neither a SET nor a rule with known sets"
                ) from error
        if not rules:
            raise InvalidInputError("the rules have no IF ... THEN line")
        system = control.ControlSystem(rules)
        self._inputs = {each.label for each in system.antecedents}
        self._simulation = control.ControlSystemSimulation(system, cache=False)

    def __call__(self, weighted_occurrences: int, depth: int, parent_rank: int = 0) -> float:
        values = {
            "occurrences": math.log1p(weighted_occurrences),
            "depth": depth,
            "rank": parent_rank,
        }
        self._simulation.inputs({name: min(values[name], _RANGES[name]) for name in self._inputs})
        self._simulation.compute()
        if "relevance" not in self._simulation.output:
            where = ", ".join(f"{name} {value:.3g}" for name, value in values.items())
            raise InvalidInputError(f"none of the rules fires for {where}")
        return float(self._simulation.output.pop("relevance"))

    def _read(self, line: str) -> list[control.Rule]:
        if found := _SET.fullmatch(line):
            variable, corners = self._variables[found[1]], list(map(float, found.groups()[2:]))
            if corners != sorted(corners):
                raise ValueError(line)
            variable[found[2]] = skfuzzy.trapmf(variable.universe, corners)
        elif found := _RULE.fullmatch(line):
            conditions = [_CONDITION.fullmatch(each) for each in re.split(r"\s+and\s+", found[1])]
            terms = [self._variables[each[1]][each[2]] for each in conditions if each]
            if len(terms) < len(conditions):
                raise ValueError(line)
            return [
                control.Rule(reduce(operator.and_, terms), self._variables["relevance"][found[2]])
            ]
        elif line:
            raise ValueError(line)
        return []
