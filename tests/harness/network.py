"""Reaching a test server."""

import socket

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

READ, WRITE = "read-token-for-tests", "write-token-for-tests"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return str(unused.getsockname()[1])


def health(address, service=""):
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        request = health_pb2.HealthCheckRequest(service=service)
        return health_pb2_grpc.HealthStub(channel).Check(request, timeout=10).status
