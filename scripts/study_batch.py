"""Repeat a scenario on fresh simulated data, at one point of a study's grid."""

from crossexam import store
from crossexam.config.scenario import Scenario
from crossexam.study import run_batch


def main(settings: str, start: str, stop: str, outcomes: str) -> None:
    given = store.load_json(settings)
    scenario = Scenario(**given["scenario"])
    store.save_json(outcomes, run_batch(scenario, given["point"], int(start), int(stop)))
