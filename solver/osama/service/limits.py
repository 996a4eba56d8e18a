"""What one request, one job and one server may use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """The most that a server allows. docs/service.md says how each is refused."""

    body_bytes: int = 100_000
    upload_bytes: int = 256_000_000
    deals_per_job: int = 5_000_000
    games_per_job: int = 1_000_000
    unfinished_jobs: int = 20
    stored_bytes: int = 8_000_000_000
    stall_seconds: float = 20
    check_seconds: float = 120
