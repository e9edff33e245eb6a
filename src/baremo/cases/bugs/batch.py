"""Reports from files or from the inbox, masked as they are read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from baremo.cases.bugs.inbox import Inbox
from baremo.cases.bugs.reports import Report, read_reports
from baremo.cases.masked_values import masked_values
from baremo.domain.errors import InputError
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_cases


@dataclass
class Batch:
    """`inbox_keys` stand for the inbox's files that were read, and `faults` for the others."""

    reports: list[Report] = field(default_factory=list)
    not_bugs: int = 0
    inbox_keys: list[str] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)

    def read(self, path: Path, where: str, anonymizer: Anonymizer) -> None:
        reports, others = read_reports(path, where)
        masked = mask_cases(anonymizer, [report.case for report in reports])
        self.reports += [
            replace(report, case=case, masked=masked_values(report.case, case))
            for report, case in zip(reports, masked, strict=True)
        ]
        self.not_bugs += others

    def raise_faults(self) -> None:
        if self.faults:
            causes = "\n".join(fault.cause for fault in self.faults)
            rest = " The inbox's other files were added." if self.reports else ""
            raise InputError(causes, self.faults[0].remedy + rest)


def read_files(files: Sequence[Path], anonymizer: Anonymizer) -> Batch:
    batch = Batch()
    for file in files:
        batch.read(file, anonymizer.without_model().mask(file.name), anonymizer)
    return batch


def read_inbox(inbox: Inbox, anonymizer: Anonymizer) -> Batch:
    """A broken file stops none of the others."""
    batch, done, by_rules = Batch(), inbox.done(), anonymizer.without_model()
    for file in inbox.files():
        try:
            if (key := inbox.key(file, by_rules.mask(file.name))) not in done:
                batch.read(file, anonymizer.mask(file.name), anonymizer)
                batch.inbox_keys.append(key)
        except InputError as fault:
            batch.faults.append(InputError(anonymizer.mask_identifiers(fault.cause), fault.remedy))
    return batch
