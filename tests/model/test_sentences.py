"""The one sentence splitter, and the one test for an order."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.english.orders import forbids, is_order
from holdtrue.model.sentences import sentences, spans


@pytest.mark.parametrize(
    "parts",
    [
        "Never add a heavy ORM, e.g. SQLAlchemy",
        "Tabs vs. spaces is settled, i.e. Black decides.|Don't argue.",
        "Logs, traces etc. go to Grafana.|So do metrics, alerts etc.|Nothing else does.",
        "Run docker build . before pushing.|Then run `a. B` once!|Why?|See [[Why not. Really]].",
        "We use Python 3.12.|pnpm 9 installs the rest.",
        "It takes 30 ms.|Ask Dr. Novak.",
        '**Never do that.**|He said "stop."|We stopped.',
    ],
)
def test_only_a_real_stop_ends_a_sentence(parts):
    assert sentences(parts.replace("|", " ")) == parts.split("|")


def test_markdown_is_split_by_its_lines_and_blocks():
    wrapped = "The worker retries a failed job three times before it gives up\nand pages whoever is on call."
    text = f"# Jobs\n{wrapped}\n\n1. Stop it\n- [x] Drain it\r\n```sh\nmake a. Make b\n```\n先备份。再部署。"
    expected = ["Jobs", wrapped, "Stop it", "Drain it", "```sh\nmake a. Make b\n```", "先备份。", "再部署。"]
    assert sentences(text) == expected


@given(st.text(alphabet="aB .!,`\n\r-#>|~。") | st.text())
def test_sentences_are_in_order_and_lose_no_letter(text):
    found = list(spans(text))
    assert all(end <= start for (_, end), (start, _) in pairwise(found))
    assert all(part and part == part.strip() for part in sentences(text))
    assert "".join(sentences(text)).count("B") == text.count("B")


@pytest.mark.parametrize(
    ("sentence", "order", "forbidding"),
    [
        ("Use pnpm here", True, False),
        ("- **Never** edit generated/", True, True),
        ("Please don’t squash", True, True),
        ("No default exports", True, True),
        ("Before a release, run the smoke tests", True, False),
        ("Test the parser when it is changed", True, False),
        ("Run tests before you push", True, False),
        ("Test coverage is low", False, False),
        ("Release notes live in the wiki", False, False),
        ("The tests don't use it", False, False),
        ("No one owns billing", False, False),
        ("Force pushes are forbidden", False, True),
        ("Use pnpm?", False, False),
    ],
)
def test_orders_and_prohibitions(sentence, order, forbidding):
    assert (is_order(sentence), forbids(sentence)) == (order, forbidding)
