"""One installation of each database server, which all the suites of a CTest run start from.

Each suite still runs a server of its own on a copy, so it may stop, freeze or reconfigure it.
CTest names the folder in SEQ_TEST_TEMPLATES, and runs this module before the suites to fill it.
"""

import os
import shutil
from pathlib import Path

from .mysql import Mysql
from .postgres import Postgres


def from_template(kind, options=None):
    """Starts a server of that class. Outside CTest it is a new installation."""
    folder = os.environ.get("SEQ_TEST_TEMPLATES")
    return kind(options, template=folder and Path(folder) / kind.driver)


def main():
    folder = Path(os.environ["SEQ_TEST_TEMPLATES"])
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for kind in (Postgres, Mysql):
        with kind() as server:
            server.save(folder / kind.driver)


if __name__ == "__main__":
    main()
