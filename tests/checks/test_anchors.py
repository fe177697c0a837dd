import re

import pytest

from holdtrue.checks.anchoring import anchors_for

RETRY = "import time\n\n\ndef retry_call(task, backoff=True):\n    return task(backoff)\n"

# A file whose second line defines NAME with the VALUE in it, and how its comments start.
LANGUAGES = {
    "a.py": ("class A:\n    def NAME(self, n=VALUE):\n        return n\n", "#"),
    "a.js": ("const x = 1\nexport const NAME = async (n = VALUE) => n\n", "//"),
    "b.cjs": ("const x = 1\nexports.NAME = function (n) { return VALUE }\n", "//"),
    "a.ts": ("class A {\n  private NAME(n: number = VALUE): void {}\n}\n", "//"),
    "a.tsx": ("type X = 1\nfunction NAME() { return <b>{VALUE}</b> }\n", "//"),
    "a.go": ("package a\nfunc (s *A) NAME() int { return VALUE }\n", "//"),
    "a.rs": ("impl A {\n    pub fn NAME(&self) -> u8 { VALUE }\n}\n", "//"),
    "A.java": ("class A {\n  public static int NAME(int n) { return VALUE; }\n}\n", "//"),
    "a.rb": ("class A\n  def NAME(n)\n    VALUE\n  end\nend\n", "#"),
    "a.c": ("#include <a.h>\nstatic int NAME(int n)\n{\n    return VALUE;\n}\n", "//"),
    "a.sh": ("set -e\nNAME() {\n  echo VALUE\n}\n", "#"),
}


@pytest.mark.parametrize("path", LANGUAGES)
def test_an_anchor_holds_changes_and_goes(code, path):
    template, comment = LANGUAGES[path]

    def source(name="sendMail", value="1"):
        return template.replace("NAME", name).replace("VALUE", value)

    code.commit({path: source()})
    id = code.remember(f"sendMail in {path} is the only way out")
    (anchor,) = code.anchors(id)
    place, root = re.fullmatch(r"(.+) @(\w+) def:\w+", anchor).groups()
    assert place == f"{path}:2 sendMail"
    assert code.git("rev-list", "--max-parents=0", "HEAD").startswith(root)

    code.write({path: f"{comment} moved down\n\n{source()}"})
    assert code.verdict(id) == "verified"
    code.write({path: source(value="2")})
    assert code.marks(id) == {"changed": [f"{path}:2 sendMail"]}
    code.commit({path: f"{comment} was sendMail()\n{source('postMail')}"})
    (stale,) = code.marks(id)["stale_paths"]
    assert (stale["kind"], stale["reason"], stale["path"], stale["symbol"]) == ("anchor", "removed", path, "sendMail")


def test_a_flipped_default_is_changed_and_reformatting_is_not(code):
    code.commit({"net.py": RETRY})
    id = code.remember("retry_call in net.py backs off by default")
    tidy = 'def retry_call(\n    task,\n    backoff=True,\n):\n    """Try."""\n    return task(backoff)  # again\n'
    code.commit({"net.py": tidy})
    assert code.verdict(id) == "verified"
    code.commit({"net.py": RETRY.replace("True", "False")})
    assert code.verdict(id) == "changed"
    code.store.remember("retry_call in net.py retries at once by default", id=id)
    assert code.verdict(id) == "verified"


def test_a_method_is_told_from_its_namesake(code):
    text = "class A:\n    def run(self): return 1\nclass B:\n    def run(self): return 2\n"
    code.commit({"jobs.py": text})
    id = code.remember("B.run in jobs.py is slow")
    assert code.anchors(id)[0].startswith("jobs.py:4 B.run @")
    code.write({"jobs.py": text.replace("1", "3")})
    assert code.verdict(id) == "verified"
    code.write({"jobs.py": text.replace("run(self): return 2", "go(self): ...")})
    assert code.verdict(id) == "stale_paths"


def test_anchors_are_never_guessed_nor_outside_the_checkout(code, tmp_path, monkeypatch):
    (tmp_path / "outside.py").write_text(RETRY)
    (code.root / "link.py").symlink_to(tmp_path / "outside.py")
    code.commit({"a/net.py": RETRY, "b/net.py": RETRY, "c.py": "# retry_call\ndef slow(): retry_call()"})
    for text in (
        "retry_call in net.py",
        "retry_call in c.py",
        "c.py is slow",
        "retry_call alone",
        "retry_call in link.py",
        "retry_call in ../outside.py",
        f"retry_call in {tmp_path}/outside.py",
    ):
        assert anchors_for(code.store, text) == (), text
    for text in (
        "a/net.py::retry_call",
        "a/net.py:retry_call",
        "c.py#slow",
        "the slow function of c.py",
        "slow in c.py",
    ):
        assert len(anchors_for(code.store, text)) == 1, text
    monkeypatch.setenv("HOLDTRUE_ANCHORS", "off")
    assert anchors_for(code.store, "retry_call in a/net.py") == ()


def test_an_anchor_verifies_alone_and_only_in_its_repository(code, make_repo, monkeypatch):
    code.commit({"net.py": RETRY})
    id = code.store.remember("I like retry_call in net.py", scope="user").id
    assert code.marks(id)["verified"]["references_checked"] == 1
    monkeypatch.chdir(make_repo("other", {"net.py": "x = 1"}))
    assert code.verdict(id) == "unmarked"


def test_a_tracked_file_that_is_gone_takes_its_anchor(code):
    code.commit({"net.py": RETRY})
    id = code.remember("retry_call in net.py backs off")
    code.git("mv", "net.py", "web.py")
    stale = code.marks(id)["stale_paths"][0]
    assert (stale["kind"], stale["reason"], stale["successor"]) == ("anchor", "removed", "web.py")


def test_an_anchor_from_an_unmerged_branch_says_so_on_main(code):
    code.commit({"net.py": "x = 1\n"})
    code.git("switch", "-qc", "feature")
    code.commit({"net.py": RETRY})
    id = code.remember("retry_call in net.py backs off")
    code.git("switch", "-q", "main")
    assert code.verdict(id) == "other_branch"


def test_a_symbol_that_was_never_committed_can_still_go(code):
    code.commit({"net.py": "x = 1\n"})
    code.write({"net.py": RETRY})
    id = code.remember("retry_call in net.py backs off")
    code.write({"net.py": "def retry_call(((\n"})
    assert code.verdict(id) != "stale_paths"
    code.write({"net.py": "x = 1\n"})
    assert code.verdict(id) == "stale_paths"


def test_a_prohibited_symbol_is_anchored_but_its_loss_is_no_alarm(code):
    code.commit({"net.py": RETRY})
    id = code.remember("Never call retry_call in net.py")
    assert code.anchors(id)
    code.commit({"net.py": None})
    assert code.verdict(id) == "unmarked"


def test_an_anchor_lapses_when_its_symbol_is_edited_out_by_hand(code):
    code.commit({"net.py": RETRY})
    id = code.remember("retry_call in net.py backs off")
    code.commit({"net.py": RETRY.replace("retry_call", "try_again")})
    file = code.store.find(id).file
    file.write_text(file.read_text().replace("retry_call in", "try_again in"))
    assert code.verdict(id) == "verified"
