import pytest

from allocator.engine import plugins
from allocator.engine.placements import PLACEMENTS
from allocator.engine.sorters import SORTERS


@pytest.fixture(autouse=True)
def unload():
    """Forgets the plug-ins that were loaded, as a restart would. Tests may call it too."""
    tables = [(table, dict(table)) for table in (SORTERS, PLACEMENTS, plugins.PLUGINS)]

    def restore():
        plugins.LOADED_FILES.clear()
        for table, before in tables:
            table.clear()
            table.update(before)

    yield restore
    restore()


@pytest.fixture
def plugin_file(tmp_path):
    """Writes the sorter "mine", which returns the given expression on line 6."""

    def write(key="-claimant.dominant_share", options=""):
        path = tmp_path / "mine.py"
        path.write_text(
            f'import allocator\n\n\n@allocator.sorter("Mine"{options})\n'
            f"def richest_first(claimant):\n    return {key}\n"
        )
        return path

    return write
