from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under TYPE_CHECKING count too. A `CycleError` names the circle."""
    graph = grimp.build_graph("sitegauge", exclude_type_checking_imports=False, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "sitegauge.checking.run" in TopologicalSorter(imports).static_order()
