"""A key for one local cluster. Whoever can talk to a Dask port can run code, and every user can reach loopback."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from distributed import Security

Key = dict[str, Any]


def throwaway_key() -> Key:
    """Arguments for Dask's `Security`. Its own `temporary` makes an RSA key, which takes a tenth of a second."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, name, now = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=run"), datetime.now(UTC)
    valid = now - timedelta(days=1), now + timedelta(days=3650)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, *valid).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    public = certificate.public_bytes(pem).decode()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()
    arguments = {"tls_ca_file": public}
    for role in ("client", "scheduler", "worker"):
        arguments |= {f"tls_{role}_cert": public, f"tls_{role}_key": private}
    return arguments


def key_file(port: int) -> Path:
    """Where a standing cluster on this machine leaves its key. Machines may share a home folder."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "sentimill" / f"cluster-{platform.node()}-{port}.pem"


@contextmanager
def key_left_for_owner(security: Security, port: int) -> Iterator[None]:
    """One file serves a client as authority, certificate and key."""
    path = key_file(port)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # a killed cluster's
    path.touch(0o600, exist_ok=False)
    try:
        own = security.get_tls_config_for_role("client")
        path.write_text(own["cert"] + own["key"])
        yield
    finally:
        path.unlink(missing_ok=True)
