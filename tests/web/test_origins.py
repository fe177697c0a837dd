"""A page says where its text came from, and what waits on it."""

import json

from holdtrue.core.session import Session
from holdtrue.writing.remember import remember

QUOTE = "the partner bans a client after <three> failed calls"


def test_a_finding_shows_its_quote_until_it_is_approved(store, repo, git, ask):
    git(repo, "commit", "--allow-empty", "-qm", f"Retry only twice, because {QUOTE} in a row")
    store.config_set("reader.use", "agent")
    answer = {"findings": [{"text": "Give up after two tries.", "quote": QUOTE}]}
    (found,) = store.job(store.job().id, json.dumps(answer)).findings
    page = ask(f"/memory/{found.id}").text
    assert all(part in page for part in ("after &lt;three&gt; failed", found.origin, f"/inbox?id={found.id}"))
    store.approve(found.id)
    assert "failed calls" not in ask(f"/memory/{found.id}").text


def test_a_waiting_correction_stands_beside_the_memory(store, home, ask):
    id = store.remember("Sync runs in a thread.").id
    proposal = remember(Session.open(home, actor="agent"), "Sync runs as an asyncio task.", id=id, learned=True)
    page = ask(f"/memory/{id}").text
    assert all(part in page for part in ("as an asyncio task", f"/inbox?id={proposal.id}"))
    store.reject(proposal.id)
    assert "asyncio" not in ask(f"/memory/{id}").text


def test_a_part_of_an_instruction_file_names_its_file_and_opens(store, repo, ask):
    (repo / "AGENTS.md").write_text("- Invoices are numbered per tenant, without gaps.\n")
    (part,) = store.recall("how are invoices numbered").pages
    assert "<code>AGENTS.md</code>" in ask("/search?q=invoices+numbered").text
    page = ask(f"/memory/{part.id}")
    assert (page.status, "without gaps" in page.text, "edit that file" in page.text) == (200, True, True)
