"""Where the default parameters and notebooks lie."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A wheel carries the template inside the package. In a checkout, the repository is the template.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parents[1]
