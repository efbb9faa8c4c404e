"""What a column of a user's table holds, judged by its name. Every command shares this vocabulary."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from dprime.errors import DprimeError

# Each role's names, the surest first. Capitals, punctuation and endings such as "id" do not count.
ROLES = {
    "label": "label truth groundtruth gt ytrue truelabel trueclass class labels target actual reference "
    "referencestandard goldstandard diagnosis disease outcome status present signalpresent ispresent y",
    "score": "score rating scores ratings confidence prediction pred ypred yscore probability prob proba logit output "
    "response value",
    "case": "case image img roi region sample lesion id",
    "patient": "cluster patient pat subject subj participant pid mrn person animal phantom exam accession "
    "studyinstance scan volume",
    "reader": "reader observer rater radiologist user",
    "treatment": "treatment modality model method algorithm algo version condition reconstruction recon network "
    "system protocol arm dose",
    "correct": "correct correctness iscorrect",
    "answer": "answer decision call called",
    "found": "found located localised localized",
    "reader_status": "readerstatus",
    "file": "file filepath path",
    "signal": "signal lesion lesiontype",
    "row": "row y",
    "column": "column col x",
    "split": "split set subset",
}
NAMES = {role: names.split() for role, names in ROLES.items()}
# Columns of numbers that describe a case, and are scored only if the user asks.
COVARIATES = "age sex gender fold split set date time year seconds slice site seed repeat run epoch trial session"
INDICES = "index idx row no nr num number"
ENDING = re.compile(r"(?<=[a-z]{3})(ids?|uid|no|nr|num|number|name|code|key|index|idx)$")


@dataclass(frozen=True)
class Columns:
    """What the user has said about a table: the columns that have each role, and the label that means present."""

    named: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the role `ignore` leaves columns unread
    positive: str | None = None

    def __post_init__(self) -> None:
        for role, names in self.named.items():
            if role not in (*ROLES, "ignore"):
                raise DprimeError(f"{role!r} is no role of a column. The roles are {', '.join(ROLES)} and ignore.")
            if len(names) > 1 and role not in ("score", "treatment", "ignore"):
                raise DprimeError(f"Only one column can be the {role}, not {' and '.join(map(repr, names))}.")

    @classmethod
    def of(cls, roles: Mapping[str, str | Sequence[str]] | None = None, positive: object = None) -> "Columns":
        """From settings, where one name stands for a list of it."""
        named = {role: [names] if isinstance(names, str) else names for role, names in (roles or {}).items()}
        return cls(named, None if positive is None else str(positive))

    @classmethod
    def from_options(cls, options: Iterable[str] | None, positive: str | None) -> "Columns":
        """From the command line's ROLE=NAME."""
        named: dict[str, list[str]] = {}
        for option in options or ():
            role, mark, name = option.partition("=")
            if not mark:
                raise DprimeError(f"--column takes ROLE=NAME, such as label=Diagnosis, not {option!r}.")
            named.setdefault(role_of(role) or role.strip().lower(), []).append(name)
        return cls(named, positive)


def folded(text: str) -> str:
    """Spellings that differ only in capitals, spaces or how an accent is stored give the same text."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def stem(name: str) -> str:
    """`Patient ID`, `patient_no` and `# patient` all give `patient`."""
    return ENDING.sub("", re.sub(r"[\W_]", "", folded(name)))


def role_of(name: str) -> str | None:
    return next((role for role, names in NAMES.items() if stem(name) in names), None)


def describes_cases(name: str) -> bool:
    """Whether the name is that of an index or a covariate."""
    words = re.sub(r"^(patient|case|subject)", "", stem(name))
    return words in (*COVARIATES.split(), *INDICES.split(), "") or words.startswith("unnamed")
