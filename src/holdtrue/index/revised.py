"""Which records once had other words than the index has for them."""

from holdtrue.store.journal import Journal


def revised_after(journal: Journal, day: str, limit: int) -> list[str]:
    """The ids of records that got a further revision after a day, the latest first."""
    repeated = "SELECT max(number) FROM revisions GROUP BY id HAVING count(*) > 1"
    query = f"SELECT id FROM revisions WHERE number IN ({repeated}) AND at > ? || '~' ORDER BY number DESC LIMIT ?"
    return [id for (id,) in journal.db.execute(query, (day, limit))]
