"""How much input is accepted. Each limit sits above what a cluster of 50,000 agents needs."""

MAX_FILE_BYTES = 512 * 2**20  # one file, before and after decompression
MAX_SCENARIO_BYTES = 128 * 2**20  # a scenario's text
MAX_FILES = 32  # in one import
MAX_NESTING = 64  # lists and maps inside one another, in a scenario
MAX_ALIAS_VALUES = 1_000_000  # values that a YAML file's aliases stand for, in all
MAX_NAME_LENGTH = 1_024  # characters in an id or a role's path
MAX_ROLE_DEPTH = 32
MAX_ROLES = 100_000
MAX_AGENTS = 200_000
MAX_FRAMEWORKS = 100_000
MAX_TASKS = 5_000_000
MAX_GPU_CARDS = 1_024  # on one agent, where tasks take fractions of them
MAX_EVENTS = 1_000_000
MAX_ROUNDS = 10_000_000
MAX_RUN_MEGABYTES = 2_048  # that a run starts with; scenario/footprint.py works it out
MAX_SWEEP_POINTS = 10_000
MAX_COMPARISON_SEEDS = 1_000
MAX_PROBLEMS = 200  # errors listed for one file; the rest are counted
MAX_MASTER_LOG_BYTES = 4 * 2**30  # a master's logs in one import, after decompression
MAX_LOG_CHARACTERS = 16 * 2**20  # a Mesos benchmark log
MAX_LOG_TIMINGS = 100_000  # durations in one such log
MAX_BENCHMARK_REPEATS = 100
MAX_BENCHMARK_RESOURCES = 100_000  # in a micro-benchmark's bundle
MAX_STACK_DEPTH = 20_000  # frames in one stack of a profile
MAX_PROFILE_FRAMES = 5_000_000  # distinct call paths in one profile
MAX_PROFILES_PER_FILE = 1_000  # events or threads
