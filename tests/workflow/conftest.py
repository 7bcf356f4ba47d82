import pytest

ROWS = [
    f"{3 + 2 * i + i * i % 5},{i},{i * 7 % 4},{'' if i in (3, 8) else i % 3}" for i in range(20)
]
CONFIG = """\
scenarios:
  s:
    title: Before
    data: {file: data.csv}
    labels: {x: Hours}
    checks:
      skewness: {title: Skew}
    models:
      line:
        formula: y ~ x
        title: A line
      other:
        formula: y ~ z
        checks:
          span: {file: mine.py}
  small:
    parameters: {sd: 1}
    data:
      simulate: {n: 15, columns: {y: "normal(0, sd)"}}
    models:
      mean: {formula: y ~ 1}
studies:
  power:
    scenario: small
    grid: {sd: [1, 2]}
    repetitions: 3
replicates: 200
pages: {}
"""


@pytest.fixture(scope="session")
def built(new_project):
    """One finished build. Tests read it, and edit only a `copy`."""
    project = new_project()
    project.configure(CONFIG)
    project.write("data.csv", "\n".join(["y,x,z,gappy", *ROWS]))
    project.write("mine.py", "def span(y):\n    return y.max() - y.min()\n")
    project.snakemake("--cores", "2")
    return project


@pytest.fixture
def copy(built, tmp_path):
    return built.copy_to(tmp_path)
