"""An extension of Griffe, which reads docstrings for the site. It adds a component's settings to its docstring."""

from pkgutil import resolve_name

import griffe

from dprime.core.settings import Section
from dprime.workflow.config.reference import rows_of_defaults


class Parameters(griffe.Extension):
    def on_class(self, *, cls, **_):
        """Each setting is described once, at its field. This gathers those that the class has or inherits."""
        if not cls.docstring or "Examples:" not in cls.docstring.value:
            return
        component = resolve_name(cls.path)
        if issubclass(component, Section) and (rows := list(rows_of_defaults(component))):
            table = "\n".join(["| Parameter | Default | Meaning |", "|---|---|---|", *rows])
            table = (
                table.replace("| null |", "| None |").replace("| true |", "| True |").replace("| false |", "| False |")
            )
            cls.docstring.value = cls.docstring.value.replace("Examples:", f"{table}\n\nExamples:")
