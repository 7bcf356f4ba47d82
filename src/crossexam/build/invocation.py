"""How Snakemake was called. Nothing else reads its `workflow` object."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Invocation:
    """Its `*_settings` are those of Snakemake's API, from snakemake.settings.types."""

    workflow: Any

    def __post_init__(self) -> None:
        output, config = self.workflow.output_settings, self.workflow.config_settings
        self.main: bool = self.workflow.is_main_process  # false inside a job on a cluster
        self.builds = self.main and not output.dryrun
        self.cores: int = self.workflow.resource_settings.cores or 1
        self.quiet, self.verbose = [*map(str, output.quiet or ())], output.verbose
        self.configfiles: list[Path] = [Path("config.yaml"), *config.configfiles]
        self.overrides: dict[str, Any] = config.config
        self.called_from: str = self.workflow.workdir_init

    @property
    def touches(self) -> bool:
        return self.workflow.executor_plugin.name == "touch"

    def lift_rate_limit(self) -> None:
        """A profile cannot say "no limit", and any limit holds up the exit for its timespan."""
        settings = self.workflow.scheduling_settings
        if (limit := settings.max_jobs_per_timespan) and limit.max_jobs >= 100_000:
            settings.max_jobs_per_timespan = None
