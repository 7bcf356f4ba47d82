"""Install R into the folder given. MASS fits the negative binomial listings."""

import sys
from pathlib import Path

from crossexam.pages.quarto import from_conda_forge

from_conda_forge(["r-base", "r-mass"], Path(sys.argv[1]))
