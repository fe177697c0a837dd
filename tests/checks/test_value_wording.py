"""Which figures of a text are values of the tree: those that a change left are, and incidental ones are not."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue.checks.values import file_settings

POM = """<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <parent><artifactId>spring-boot-starter-parent</artifactId><version>3.1.5</version></parent>
  <properties><maven.compiler.release>17</maven.compiler.release><json.lib>2.15.2</json.lib></properties>
  <dependencies>
    <dependency><artifactId>guava</artifactId><version>32.1.0</version></dependency>
    <dependency><artifactId>jackson-databind</artifactId><version>${json.lib}</version></dependency>
  </dependencies>
</project>
"""
CSPROJ = """\ufeff<Project>\r
  <PropertyGroup><TargetFramework>net6.0</TargetFramework></PropertyGroup>\r
  <ItemGroup><PackageReference Include="Dapper" Version="2.0.123" /></ItemGroup>\r
</Project>\r
"""
WEB_CONFIG = '<configuration><appSettings><add key="PageSize" value="25"/></appSettings></configuration>'
APP = "batch_size: 500\nreplicas: 3\nretries: 2\nservers: 80\ntimeout: 30s\nname: cluster\n"
OTHER_APP = "batch_size: 250\nreplicas: 12\nretries: 7\nservers: 9\ntimeout: 45s\nname: cluster\n"
PADDING = "\n\n" + "The options were weighed at length, and each has its supporters. " * 10


@pytest.mark.parametrize(
    ("text", "path", "content", "old", "new", "line"),
    [
        ("We are on Spring Boot 3.1", "pom.xml", POM, "3.1.5", "3.3.0", 3),
        ("The service builds with Java 17", "pom.xml", POM, ">17", ">21", 4),
        ("Guava is pinned to 32.1.0", "pom.xml", POM, "32.1.0", "33.0.0", 6),
        ("We use jackson-databind 2.15", "pom.xml", POM, "2.15.2", "2.17.0", 7),
        ("Reports uses Dapper 2.0.123", "Reports.csproj", CSPROJ, "2.0.123", "2.1.35", 3),
        ("We are on .NET 6", "Reports.csproj", CSPROJ, "net6.0", "net8.0", 2),
        ("The target framework is net6.0", "Reports.csproj", CSPROJ, "net6.0", "net8.0", 2),
        ("The page size is 25", "Web.config", WEB_CONFIG, "25", "50", 1),
    ],
)
def test_values_in_xml_are_checked(code, text, path, content, old, new, line):
    code.commit({path: content})
    id = code.remember(text)
    assert code.verdict(id) == "verified"
    code.commit({path: content.replace(old, new)})
    (changed,) = code.marks(id)["changed"]
    assert changed.startswith(f"{path}:{line} ")


def test_xml_gives_away_no_secret_and_reads_no_other_file(tmp_path):
    secrets = b'<a><password>x1</password><add name="Db" connectionString="Server=a;Password=x2"/><b>1</b></a>'
    assert [setting.value for setting in file_settings.read("a.xml", secrets)] == ["1"]
    (tmp_path / "other").write_text("5")
    including = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{tmp_path}/other">]><a><b>&e;</b></a>'
    assert file_settings.read("a.xml", including.encode()) is None


@given(st.lists(st.sampled_from(["<a>", "</a>", '<b name="n" value="1"/>', "<version>1</version>", "&", "${a}", "2"])))
def test_any_xml_is_read_or_refused(pieces):
    found = file_settings.read("a.xml", f"<r>{''.join(pieces)}</r>".encode())
    assert found is None or all(setting.key and setting.value for setting in found)


@pytest.mark.parametrize(
    "text",
    [
        "We bumped the batch size to 500",
        "Raised `batch_size` from 100 to 500 last week.",
        "The batch size was increased to 500 because the export was slow.",
        "After the outage we've cut the timeout from 2 minutes to 30s, it was hanging.",
    ],
)
def test_the_value_that_a_change_left_is_checked_but_not_rewritten(code, text):
    code.commit({"app.yaml": APP})
    id = code.remember(text)
    assert code.verdict(id) == "verified"
    code.commit({"app.yaml": OTHER_APP})
    (finding,) = code.store.stale(fix=True).findings
    assert (len(finding.values), finding.rewrite) == (1, "")


@pytest.mark.parametrize(
    "text",
    [
        "We bumped the batch size from 500 to 250",
        "We bumped the batch size to 500, then lowered it again",
        "If we bumped the batch size to 500, memory would run out",
        "We haven't bumped the batch size to 500",
        "In 2019 we bumped the batch size to 500",
        "We scaled the replicas to 3 for the weekend",
        "Steps:\n\n1. Open the page\n2. Try the button\n3. Count the replicas",
        "## 3. Replicas",
        "Traffic goes to port 80 on the servers",
        f"Each cluster is a set of 3 instances.{PADDING}",
        f"The vendor's product has many features. There would be 3 replicas.{PADDING}",
        "It has 5 nodes with 16 GB each, and holds 7 days of logs. We pay for 3 instances.",
    ],
)
def test_an_incidental_figure_raises_no_alarm(code, text):
    code.commit({"app.yaml": APP})
    code.remember(text)
    code.commit({"app.yaml": OTHER_APP})
    assert not code.store.stale().findings


@pytest.mark.parametrize("sentence", ["The timeout is 30s.", "We use a batch size of 500.", "app.yaml has 3 pods."])
def test_a_long_note_is_still_checked_where_it_is_plain(code, sentence):
    code.commit({"app.yaml": APP})
    id = code.remember(sentence + PADDING)
    code.commit({"app.yaml": OTHER_APP})
    assert code.verdict(id) == "changed"
