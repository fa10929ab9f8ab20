"""Stands in for a cluster's DNS and Services: a scheduler's name leads to its Pod. No lookup leaves the process."""

import os
import socket
from pathlib import Path

_getaddrinfo = socket.getaddrinfo


def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
    if isinstance(host, str) and "-scheduler." in host and not flags & socket.AI_NUMERICHOST:
        record = Path(os.environ["CLUSTER_DNS"], host.partition(".")[0])
        if not record.exists():
            raise socket.gaierror(socket.EAI_NONAME, f"{host} has no Pod yet")
        host = record.read_text()
    return _getaddrinfo(host, port, family, type, proto, flags | socket.AI_NUMERICHOST)


socket.getaddrinfo = getaddrinfo
