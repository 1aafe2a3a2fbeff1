from pathlib import Path


def scenario_text(name):
    return (Path(__file__).with_name("scenarios") / f"{name}.yaml").read_text()
