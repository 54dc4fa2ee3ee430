"""The settings of the site, which `make docs` builds. Its parts are in _site/."""

import sys
from pathlib import Path

import ndreduce

sys.path.insert(0, str(Path(__file__).parent / "_site"))

project = "ndreduce"
release = ndreduce.__version__

extensions = ["myst_parser", "sphinx.ext.napoleon", "pages"]
exclude_patterns = ["_site"]
myst_heading_anchors = 4  # the same as GitHub's
default_role = "py:obj"  # so a name in backquotes links to its page, if it has one
smartquotes_action = "D"  # only dashes, since the names in quotes are Python's strings
add_module_names = False
toc_object_entries_show_parents = "hide"
napoleon_use_ivar = True

html_theme = "furo"
html_title = f"ndreduce {release}"
html_static_path = ["_site/static"]
html_css_files = ["site.css"]
html_show_copyright = False
html_copy_source = False
