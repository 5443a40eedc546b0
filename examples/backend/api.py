"""Calls Parlor as JSON over HTTP. It needs no stubs."""

from typing import Any

import urllib3

ADMIN = "parlor.admin.v1.AdminService"

# Protobuf JSON: the keys of an answer are in camelCase, and what is empty, zero or false is left out.
Json = dict[str, Any]

# Every call that this example makes is safe to send twice, so a lost answer is simply asked for again.
RETRIES = urllib3.Retry(total=3, backoff_factor=0.2, allowed_methods=["POST"], status_forcelist=[429, 502, 503, 504])


class ParlorError(Exception):
    """`reason` is a stable name such as PLAYER_BANNED. It is empty if Parlor is away: the call may have happened."""

    def __init__(self, message: str, reason: str = "") -> None:
        super().__init__(f"{message} ({reason})" if reason else message)
        self.reason = reason


class Service:
    """One of Parlor's services, called with an admin key's secret or a player's access token."""

    def __init__(self, url: str, name: str, token: str) -> None:
        self._url = f"{url.rstrip('/')}/{name}"
        self._http = urllib3.PoolManager(
            headers={"authorization": f"Bearer {token}"}, retries=RETRIES, timeout=15, maxsize=8
        )

    def call(self, method: str, **request: object) -> Json:
        try:
            response = self._http.request("POST", f"{self._url}/{method}", json=request)
            answer: Json = response.json()
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            raise ParlorError(f"no answer from {self._url}/{method}") from error
        if response.status != 200:
            raise ParlorError(answer.get("message", "refused"), response.headers.get("parlor-reason", ""))
        return answer
