"""A wall clock of the test's choosing for a server, through libfaketime."""

import glob
import os
import time
from datetime import datetime
from pathlib import Path


class Clock:
    """Give `env` to a server. Its clock runs on from the RFC 3339 time that was last set."""

    def __init__(self, folder, moment):
        libraries = [path for folder in ("/usr/lib/*", "/usr/lib*")
                     for path in glob.glob(f"{folder}/faketime/libfaketimeMT.so.1")]
        assert libraries, "libfaketime is not installed; scripts/test installs it"
        self._file = Path(folder) / "clock"
        self.env = {
            "LD_PRELOAD": libraries[0],
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            # AddressSanitizer otherwise insists on being the first library loaded.
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }
        self.set(moment)

    def set(self, moment):
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{datetime.fromisoformat(moment).timestamp() - time.time():+.3f}\n")
        draft.replace(self._file)
