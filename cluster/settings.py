"""Settings for reaching a cluster. None of them changes a result."""

from typing import Annotated

from msgspec import Meta, Struct


class ClusterSettings(Struct, frozen=True, forbid_unknown_fields=True):
    tls_ca: Annotated[str | None, Meta(description="The certificate authority's file, for a tls:// scheduler.")] = None
    tls_cert: Annotated[str | None, Meta(description="This client's certificate file.")] = None
    tls_key: Annotated[str | None, Meta(description="This client's key file, unless the certificate holds it.")] = None
    connect_seconds: Annotated[float, Meta(gt=0, description="How long to try to reach a scheduler.")] = 10
    worker_seconds: Annotated[float, Meta(gt=0, description="How long to wait for a scheduler's first worker.")] = 600
    dashboard_port: Annotated[
        int, Meta(ge=0, le=65535, description="The local dashboard's port. A free one is used if it is 0 or busy.")
    ] = 8787
    performance_report: Annotated[
        str | None, Meta(description="An HTML file in which to save Dask's performance report.")
    ] = None
