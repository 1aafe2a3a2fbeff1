"""The shapes of the replies that look into a profile. Costs are in the profile's unit."""

from typing_extensions import TypedDict

from allocator.profiling.source import FunctionSource

Point = tuple[float, float]  # a column and a row of the call graph


class FunctionName(TypedDict):
    key: str
    name: str
    short: str


class CallFigures(TypedDict):
    calls: int | None
    recursive: int
    self: float
    total: float


class FunctionCalls(FunctionName, CallFigures): ...


class FlameReply(TypedDict):
    """A function is its key, name, package and label. A frame is its row, the index of its
    function, its start, its width, the width of what is below it, then total and self by side."""

    totals: list[float]
    rows: int
    whole: bool
    functions: list[tuple[str, str, str, str]]
    frames: list[list[float]]


class FramePlace(TypedDict):
    row: int
    start: float
    width: float


class FrameMatches(TypedDict):
    functions: int
    shares: list[float]
    places: list[FramePlace]


class GraphNode(FunctionCalls):
    package: str
    at: Point


class GraphEdge(CallFigures):
    caller: str
    callee: str
    bends: list[Point]


class GraphReply(TypedDict):
    total: float
    functions: int
    nodes: list[GraphNode]
    edges: list[GraphEdge]


class CallNeighbours(TypedDict):
    count: int
    dearest: list[FunctionCalls]


class FunctionFigures(FunctionName):
    package: str
    self: float
    total: float


class FunctionDetail(FunctionFigures):
    counted: CallFigures | None
    source: FunctionSource | None
    callers: CallNeighbours
    callees: CallNeighbours


class FunctionReply(TypedDict):
    function: FunctionDetail | None


class FunctionRow(FunctionFigures):
    calls: int | None


class FunctionChangeRow(FunctionName):
    self_before: float
    self_after: float
    self_change: float
    total_before: float
    total_after: float
    total_change: float


class RowPosition(TypedDict):
    position: int | None
