"""One call to Belfry's API."""

import os

import requests

URL = os.environ.get("BELFRY_URL", "http://localhost:8080")
KEY = os.environ.get("BELFRY_API_KEY")


class Refused(Exception):
    """Belfry answered with a 4xx, so the same request would be refused again."""


def post(path: str, body: dict) -> dict:
    headers = {"Authorization": f"Bearer {KEY}"} if KEY else {}
    # Longer than a take waits.
    reply = requests.post(URL + path, json=body, headers=headers, timeout=30)
    if 400 <= reply.status_code < 500:
        raise Refused(reply.text)
    reply.raise_for_status()
    return reply.json()
