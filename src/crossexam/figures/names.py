"""What figures and pages share, without the cost of importing matplotlib."""

from dataclasses import dataclass, field
from typing import Any

from crossexam.config.scenario import Scenario, Study


@dataclass(frozen=True)
class Picture:
    name: str
    svg: str  # empty if the kind only gives facts
    facts: dict[str, Any]


@dataclass(frozen=True)
class Names:
    """The words that the config gives to columns, models and checks."""

    labels: dict[str, str] = field(default_factory=dict)
    models: dict[str, str] = field(default_factory=dict)
    checks: dict[str, dict[str, str]] = field(default_factory=dict)  # by model

    @classmethod
    def of(cls, scenario: Scenario, study: Study | None = None) -> "Names":
        models = scenario.models
        return cls(
            scenario.labels | (study.labels if study else {}),
            {name: model.title for name, model in models.items() if model.title},
            {
                name: {key: c.title for key, c in scenario.checks_of(model).items() if c.title}
                for name, model in models.items()
            },
        )

    def label(self, column: str) -> str:
        return one_line(self.labels.get(column, column))

    def model(self, name: str) -> str:
        return one_line(self.models.get(name, name))

    def check(self, model: str, name: str, default: str | None = None) -> str:
        return one_line(self.checks.get(model, {}).get(name, default or name))


def one_line(text: str) -> str:
    return " ".join(text.split())
