"""A real S3 server on loopback, which checks signatures."""

import json
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import pytest

from .processes import Program, free_ports, require

KEY = "dummy-key-4f1c"
OWNER = "dummy-owner"  # makes the bucket; runs have only a user's rights
SECRET = "dummy-secret-9b7e"


@dataclass(frozen=True)
class S3:
    endpoint: str

    def env(self, secret=SECRET):
        return {
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_ENDPOINT_URL": self.endpoint,
            "FSSPEC_S3_ENDPOINT_URL": self.endpoint,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    @property
    def fs(self):
        import s3fs

        return s3fs.S3FileSystem(
            key=OWNER,
            secret=SECRET,
            endpoint_url=self.endpoint,
            client_kwargs={"region_name": "us-east-1"},
            use_listings_cache=False,
        )


@contextmanager
def serve_s3(folder):
    require("weed")
    pytest.importorskip("s3fs")
    identities = [
        {"name": key, "credentials": [{"accessKey": key, "secretKey": SECRET}], "actions": actions}
        for key, actions in ((KEY, ["Read", "Write", "List"]), (OWNER, ["Admin"]))
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = ["weed", "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1"]
    command += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.telemetry=false", "-master.peers=none"]
    command += ["-volume.max=50", "-master.volumeSizeLimitMB=256", "-volume.minFreeSpace=0"]
    command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    s3 = S3(f"http://127.0.0.1:{ports['s3.port']}")

    def ready():
        with suppress(Exception):
            s3.fs.makedirs("bucket", exist_ok=True)
            s3.fs.pipe("bucket/ready", b"yes")
            return True

    with Program(command, folder / "log") as server:
        server.until(lambda: "Start Seaweed S3 API" in server.output and ready(), "S3 answering")
        yield s3
