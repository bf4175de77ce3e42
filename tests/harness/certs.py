"""Throw-away certificates, made with the openssl command."""

import subprocess
from pathlib import Path


class Authority:
    """A certificate authority in `folder`; `certificate` is the file that clients trust."""

    def __init__(self, folder, name="test-ca"):
        self.folder = Path(folder)
        self.certificate, self.key = self._make(name, "-addext", "keyUsage=keyCertSign")

    def issue(self, name="server", names="DNS:localhost,IP:127.0.0.1,IP:::1"):
        """Returns {"certificate": path, "key": path}, which is also a front end's `tls`."""
        certificate, key = self._make(
            name, "-CA", self.certificate, "-CAkey", self.key,
            "-addext", f"subjectAltName={names}", "-addext", "basicConstraints=CA:FALSE")
        return {"certificate": certificate, "key": key}

    def _make(self, name, *options):
        certificate, key = str(self.folder / f"{name}.crt"), str(self.folder / f"{name}.key")
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-days", "2", "-subj", f"/CN={name}",
                        "-keyout", key, "-out", certificate, *options],
                       check=True, capture_output=True)
        return certificate, key
