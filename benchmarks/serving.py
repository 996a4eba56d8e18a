"""The service on loopback, from a client that shares the machine with it."""

import io
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from statistics import quantiles
from typing import Any

from benchmarks.timing import OSAMA, Measures, seconds

import osama

CONNECTIONS = 8
REQUESTS = 8000


def measures(folder: Path) -> Measures:
    bodies = [json.dumps({"deal": str(deal)}).encode() for deal in osama.RandomDeals(REQUESTS)]
    million = io.BytesIO()
    osama.write_deals(osama.RandomDeals(10**6), million)
    with subprocess.Popen(
        [OSAMA, "serve", "--port", "0", "--data", folder], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            port = int(server.stdout.readline().rstrip("/\n").rpartition(":")[2])
            yield "First /v1/solve", f"{1000 * seconds(_ask, _connect(port), '/v1/solve', bodies[0]):.0f} ms"
            yield f"/healthz, {CONNECTIONS} connections", _load(port, "/healthz", [None] * REQUESTS)
            yield f"/v1/solve, {CONNECTIONS} connections", _load(port, "/v1/solve", bodies)
            job = f"/v1/jobs/{_ask(_connect(port), '/v1/jobs/solve', million.getvalue())['id']}"
            while not _ask(_connect(port), job)["done"]:
                time.sleep(0.05)
            yield "The same while a million-deal job runs", _load(port, "/v1/solve", bodies[:1500])
            if _ask(_connect(port), job)["state"] != "running":
                raise SystemExit("the job ended before the measurement did")
        finally:
            server.terminate()


def _connect(port: int) -> HTTPConnection:
    return HTTPConnection("127.0.0.1", port)


def _ask(connection: HTTPConnection, path: str, body: bytes | None = None) -> Any:
    connection.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
    answer = connection.getresponse()
    if answer.status >= 300:
        raise SystemExit(f"{path}: {answer.read().decode()}")
    return json.load(answer)


def _load(port: int, path: str, bodies: list[Any]) -> str:
    def client(number: int) -> list[float]:
        connection = _connect(port)
        return [seconds(_ask, connection, path, body) for body in bodies[number::CONNECTIONS]]

    start = time.perf_counter()
    with ThreadPoolExecutor(CONNECTIONS) as clients:
        waits = [wait for waits in clients.map(client, range(CONNECTIONS)) for wait in waits]
    rate = len(waits) / (time.perf_counter() - start)
    return f"{rate:,.0f} a second, 99% within {1000 * quantiles(waits, n=100)[-1]:.0f} ms"
