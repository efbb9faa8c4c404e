"""What a run shows on the terminal: a line for each job, and any error. Snakemake's log file still gets everything."""

import logging
import time

from dprime.core.progress import duration

QUIET_EVENTS = ("workflow_started", "resources_info", "run_info", "progress", "job_started", "job_finished")
QUIET_MESSAGES = (
    "Building DAG",
    "Using shell",
    "Select jobs",
    "Group jobs",
    "Conda environments: ignored",
    "Singularity containers: ignored",
    "Config file",
    "Job completed",
)
QUIET_RULES = ("all", "withdraw_outdated", "publish_figure")  # they take no time


class Brief(logging.Formatter):
    """A formatter for Snakemake's messages. What it does not shorten goes to Snakemake's own formatter."""

    def __init__(self, in_full: logging.Formatter) -> None:
        super().__init__()
        self.in_full, self.started, self.done, self.total = in_full, time.monotonic(), 0, 0

    def is_shown(self, record: logging.LogRecord) -> bool:
        """It also keeps count of the jobs."""
        facts, message = vars(record), str(record.msg)
        event = str(facts.get("event"))
        if event == "run_info":
            self.total = facts["stats"]["total"]
        elif event == "progress":
            self.done = facts["done"]
        elif event == "job_info":
            return facts["rule_name"] not in QUIET_RULES
        # A script that fails has said why. Snakemake would add only the command that ran it.
        return not (event in QUIET_EVENTS or message.startswith(QUIET_MESSAGES) or "CalledProcessError" in message)

    def format(self, record: logging.LogRecord) -> str:
        facts = vars(record)
        if str(facts.get("event")) == "job_info":
            elapsed = duration(time.monotonic() - self.started)
            return f"[{self.done} of {self.total} jobs done, {elapsed}] {facts['rule_msg'] or facts['rule_name']}"
        if str(facts.get("event")) == "job_error":
            cause = f" {facts['rule_msg']}" if facts["rule_msg"] else ""
            return f"A job of the rule {facts['rule_name']} failed.{cause} Its log: {', '.join(facts['log'])}"
        return self.in_full.format(record)


def show_progress_only(snakemakes: logging.Logger) -> None:
    """Shorten what Snakemake's logger writes to the terminal."""
    for handler in snakemakes.handlers:
        if handler.name == "DefaultStreamHandler" and handler.formatter:
            handler.setFormatter(brief := Brief(handler.formatter))
            handler.addFilter(brief.is_shown)
