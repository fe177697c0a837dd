"""A static site, as files in memory. It sees only what is to be published."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from holdtrue.content.pages.render import STATIC, environment
from holdtrue.model.frozen import frozen


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Article:
    file: str
    kind: str
    type: str
    title: str
    words: str
    html: Markup
    tags: tuple[str, ...]
    updated_at: str


@frozen
class SiteSection:
    name: str
    kind: str
    plural: str
    icon: str
    file: str


def build(
    name: str, today: str, articles: Sequence[Article], links: Iterable[tuple[Article, Article]]
) -> dict[str, bytes]:
    """Every file of the site, by its path."""
    templates = environment()
    sections = _sections({article.kind for article in articles})
    site = {f"static/{file.name}": file.read_bytes() for file in STATIC.iterdir()}

    def add(path: str, template: str, **values: object) -> None:
        root = ".." if "/" in path else "."
        page = templates.get_template(template).render(site=name, today=today, sections=sections, root=root, **values)
        site[path] = page.encode(errors="replace")

    outgoing, incoming = defaultdict(list), defaultdict(list)
    for subject, target in dict.fromkeys(links):
        outgoing[subject].append(target)
        incoming[target].append(subject)
    for section in sections:
        listed = sorted((a for a in articles if a.kind == section.kind), key=lambda a: a.title.casefold())
        add(section.file, "snapshot_list.html", current=section, articles=listed)
        for article in listed:
            around = {"links": outgoing[article], "backlinks": incoming[article]}
            add(article.file, "snapshot_article.html", current=section, article=article, **around)
    return site


def _sections(kinds: set[str]) -> list[SiteSection]:
    """The front page lists the wiki, unless there are only memories."""
    wiki = [SiteSection("Wiki", "page", "pages", "page", "index.html")] if kinds != {"memory"} else []
    memories = SiteSection("Memories", "memory", "memories", "overview", "memories.html" if wiki else "index.html")
    return [*wiki, memories] if "memory" in kinds else wiki
