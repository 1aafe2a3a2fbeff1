"""The requests that would make a real master's quota and weights match a changed scenario.

They are only written out: nothing here contacts a master.
"""

from allocator.analysis.exports.http import MasterRequest
from allocator.analysis.exports.writing import Export, Withheld, export_changes

__all__ = ["Export", "MasterRequest", "Withheld", "export_changes"]
