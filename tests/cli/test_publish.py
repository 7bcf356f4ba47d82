import pytest


@pytest.fixture
def site(checked, tmp_path):
    """A built project with a commit, a staged change, and a bare repository as its origin."""
    site = checked.copy_to(tmp_path)
    site.git = lambda words: site.run(["git", *words.split()])
    site.git("init -q --bare ../origin.git")
    site.git("init -q -b main")
    site.git("remote add origin ../origin.git")
    site.git("add config.yaml")
    site.git("-c user.name=Ann -c user.email=ann@example.org commit -qm Start")
    site.git("add Snakefile")
    return site


def test_publishing_adds_to_gh_pages_and_touches_nothing_else(site):
    def state():
        return site.git("status --porcelain"), site.git("show-ref --heads")

    def remote(words):
        return site.git(f"-C ../origin.git {words}")

    site.write("CNAME", "stats.example.org")
    site.git("add CNAME")
    site.git("-c user.name=Ann -c user.email=ann@example.org commit -qm Domain CNAME")
    site.git("push -q origin main:gh-pages")
    before, earlier = state(), remote("rev-parse gh-pages")

    site.crossexam("publish")
    assert state() == before
    assert remote("branch").split() == ["gh-pages"]
    assert remote("rev-parse gh-pages^") == earlier
    published = remote("ls-tree -r --name-only gh-pages").split()
    assert published == [".nojekyll", "CNAME", "analysis.html", "index.html"]
    assert remote("rev-parse gh-pages:analysis.html") == site.git(
        "hash-object reports/analysis.html"
    )
    assert "already has these pages" in site.crossexam("publish")


def test_a_first_site_has_no_history_and_a_stale_one_is_refused(site):
    site.crossexam("publish")
    assert site.git("-C ../origin.git rev-list --count gh-pages") == "1\n"

    data = (site / "my birds.csv").read_text()
    site.write("my birds.csv", data.replace("3750", "3751"))
    assert "out of date" in site.crossexam("publish", ok=False)
    assert site.git("-C ../origin.git rev-list --count gh-pages") == "1\n"
