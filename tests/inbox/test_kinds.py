"""What every card says, paging, corrections, and approval of exactly what was shown."""

import pytest

from holdtrue import HoldtrueError
from holdtrue.writing.forget import forget
from holdtrue.writing.inbox import review
from holdtrue.writing.remember import remember


def propose(store, text, **options):
    return remember(store.acting_as("agent"), text, learned=True, **options).id


def test_the_inbox_is_listed_a_page_at_a_time(store):
    ids = [propose(store, f"Service {name} exists.") for name in ("ash", "birch", "cedar")]
    remember(store, "The office has a piano.", review_after="2020-01-01")
    page = review.inbox(store, limit=1, offset=1)
    assert ([item.id for item in page.items], page.count, page.has_more) == (ids[1:2], 4, True)
    due = review.inbox(store, kind="Due")
    assert ([item.kind for item in due.items], due.has_more) == (["due"], None)


def test_a_card_says_where_it_applies_who_sees_it_and_until_when(store, repo):
    propose(store, "I prefer short answers.", type="preference", enforce="deny command: rm -rf")
    propose(store, "The freeze lasts all quarter.", type="fact", expires_at="2099-01-31")
    rule, fact = review.inbox(store).items
    assert rule.reach == "Applies everywhere. Only you see it. Does not expire."
    assert fact.reach.startswith(f"Applies in {repo.name} only.")
    assert fact.reach.endswith("Expires on 2099-01-31.")


def test_a_proposal_is_corrected_as_it_is_approved(store):
    id = propose(store, "The bild takes 4 minutes.")
    review.approve(store, id, text="The build takes 4 minutes, with password=hunter2hunter2.")
    text = store.require(id).record.text
    assert text.startswith("The build takes")
    assert "hunter2" not in text


@pytest.mark.parametrize("shown", [True, False])
@pytest.mark.parametrize("archive", [True, False])
def test_approval_never_overwrites_a_newer_change(store, shown, archive):
    stored = remember(store, "Deploys go out on Monday.").id
    id = propose(store, "Deploys go out on Tuesday.", id=stored)
    seen = {id: review.inbox(store).items[0].version} if shown else None
    forget(store, stored) if archive else remember(store, "Deploys go out on Friday.", id=stored)
    with pytest.raises(HoldtrueError) as refusal:
        review.approve(store, id, seen=seen)
    assert refusal.value.code == "outdated"
    assert "Tuesday" not in store.require(stored).record.text
    (item,) = review.inbox(store).items
    assert "has changed since" in item.reason
    assert review.approve(store, id, seen={id: item.version}).ok
