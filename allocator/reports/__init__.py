"""A run, a comparison or a sweep as one HTML file, which needs no server, script or network."""

from allocator.reports.explanations import explain_findings
from allocator.reports.making import report
from allocator.reports.pages import ReportedRun, comparison_page, run_page
from allocator.reports.sweep_page import sweep_page

__all__ = ["ReportedRun", "comparison_page", "explain_findings", "report", "run_page", "sweep_page"]
