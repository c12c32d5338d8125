"""A contract for `lint-imports`: no module may import itself by way of others.

The built-in `acyclic_siblings` contract is not used, since it treats a folder as one module. It
would refuse two folders that use different parts of each other, where there is no circle.
"""

from graphlib import CycleError, TopologicalSorter

from importlinter import Contract, ContractCheck, output


class NoCircles(Contract):
    def check(self, graph, verbose):
        imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            _, importers = error.args
            return ContractCheck(kept=False, metadata={"circle": importers[::-1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check):
        output.print_error(" -> ".join(check.metadata["circle"]))
