"""When words of a document were written. The file's own time moves with any other edit, and with each checkout."""

from dataclasses import replace

from holdtrue.checks.checkout.repository import Repository
from holdtrue.core.store.baselines import Baseline

_RUN = 4  # words; runs of them are compared, so that neither wrapping nor an added heading matters


def baseline_of(repo: Repository, text: str, baseline: Baseline) -> Baseline:
    """For words of a document, the commit since which they have stood there. Any other baseline is left as it is."""
    if not (path := baseline.document):
        return baseline
    words = text.split()
    size, today = min(_RUN, len(words)), _flowed(repo.tree.read(path))
    runs = [run for at in range(len(words) - size + 1) if (run := " ".join(words[at : at + size])) in today] or [today]

    def has_them(version: bytes) -> bool:
        flowed = _flowed(version)
        return all(run in flowed for run in runs)

    if not has_them(repo.file_at(repo.memo.head, path)):
        return baseline
    for former in repo.history.versions(path):
        if not has_them(repo.blob(former.blob)):
            return replace(baseline, commit=former.commit)
        path = former.path
    return replace(baseline, commit=repo.history.adding(path) or repo.commit_at(""))


def _flowed(data: bytes) -> str:
    return " ".join(data.decode(errors="replace").split())
