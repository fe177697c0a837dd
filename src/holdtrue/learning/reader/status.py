"""How the reader stands, for `status`."""

from holdtrue.core.session import Session
from holdtrue.learning import past
from holdtrue.learning.reader import books, survey
from holdtrue.learning.reader.readers import OFF, Reader
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result


@frozen(kw_only=True)
class ReaderStatus(Result):
    use: str
    backlog: int | None = None  # this project's conversations that are unread, wholly or in part
    tokens_today: int | None = None
    daily_tokens: int | None = None
    last_failure: str = ""
    dropped: str = ""
    next_step: str = ""


def reader_status(session: Session) -> ReaderStatus:
    reader = Reader.of(session)
    if reader.use == OFF:
        return ReaderStatus(use=OFF)
    due = books.Due(session, reader.identity)
    backlog = _unread(session, due)
    step = "`holdtrue learn --retry` takes up what failed too often." if due.gave_up else "`holdtrue learn` reads them."
    return ReaderStatus(
        use=reader.use,
        backlog=backlog,
        tokens_today=books.spent(session),
        daily_tokens=session.settings["reader.daily_tokens"],
        last_failure=books.last_failure(session),
        dropped=books.last_dropped(session),
        next_step=step if backlog and reader.runs else "",
    )


def _unread(session: Session, due: books.Due) -> int:
    """No transcript is read for this: one that has changed since its outline was made counts as unread."""
    reader, here = Reader.of(session), past.find(session) if session.project else []
    found = [each for each in here if not each.delegated and reader.recipient(each.client)]
    with survey.opened(session) as outlines:
        changed = outlines.changed(found)
        unread = (
            each for each in found if [1 for it in outlines.of(each) if not due.is_done(books.key(session, it.key))]
        )
        return past.count((*changed, *unread))
