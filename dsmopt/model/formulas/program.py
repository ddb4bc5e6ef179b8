"""Running many expressions together, on pieces of data small enough to stay in the processor's cache."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from dsmopt.model.formulas.expression import Node
from dsmopt.model.formulas.functions import FUNCTIONS

PIECE = 32_000  # values per piece


class _Operation(NamedTuple):
    """One function call. Values live in numbered slots."""

    function: Callable[..., Any]
    arguments: list[int]
    result: int
    outputs: list[int]  # the result's positions among the program's outputs
    spent: list[int]  # slots that no later operation reads


class Program:
    """The steps that compute `outputs` from the nodes for which `is_input` holds. Each part is computed once."""

    def __init__(self, outputs: Sequence[Node], is_input: Callable[[Node], bool]) -> None:
        slots: dict[Node, int] = {}
        inputs: list[Node] = []
        order: list[Node] = []

        def visit(node: Node) -> None:
            if node in slots:
                return
            if node.value is None and is_input(node):
                inputs.append(node)
            elif node.value is None:
                for arg in node.args:
                    visit(arg)
                order.append(node)
            slots[node] = len(slots)

        wanted: dict[Node, list[int]] = {}
        for index, output in enumerate(outputs):
            visit(output)
            wanted.setdefault(output, []).append(index)
        last_user = {used: node for node in order for used in (node, *node.args)}

        self.inputs = inputs
        self._input_slots = [slots[node] for node in inputs]
        self._start = [None if node.value is None else np.float64(node.value) for node in slots]
        self._steps = [
            _Operation(
                function=FUNCTIONS[node.op],
                arguments=[slots[arg] for arg in node.args],
                result=slots[node],
                outputs=wanted.pop(node, []),
                spent=[slots[used] for used in {node, *node.args} if last_user[used] is node],
            )
            for node in order
        ]
        # The outputs that are inputs or numbers, and so have no step.
        self._given = [(index, slots[node]) for node, indices in wanted.items() for index in indices]

    def run(self, values: Sequence[Any]) -> Iterator[tuple[int, Any]]:
        """Yield (position among the outputs, value), given a value for each of `self.inputs`."""
        memory: list[Any] = self._start.copy()
        for slot, value in zip(self._input_slots, values, strict=True):
            memory[slot] = value
        for index, slot in self._given:
            yield index, memory[slot]
        for function, arguments, slot, outputs, spent in self._steps:
            memory[slot] = value = function(*[memory[argument] for argument in arguments])
            for index in outputs:
                yield index, value
            for done in spent:
                memory[done] = None
