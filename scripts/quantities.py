"""Step 4: compute each test quantity on the real and the replicated data, and judge it."""

from crossexam import store
from crossexam.checks.checking import run_checks
from crossexam.config.scenario import CheckSpec


def main(settings: str, data: str, fit: str, replicates: str, checks: str) -> None:
    given = store.load_json(settings)
    shared = given["checks"] and specs(given["checks"])
    evidence = store.load(fit), store.load(replicates), store.load(data)
    store.save(checks, run_checks(*evidence, shared, specs(given["extra"])))


def specs(checks: dict[str, dict]) -> dict[str, CheckSpec]:
    return {name: CheckSpec(**check) for name, check in checks.items()}
