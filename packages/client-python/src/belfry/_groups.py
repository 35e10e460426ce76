from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Any

from ._decode import read
from ._encode import present, segment
from ._listing import Listing
from ._steps import Driver, Steps, operation
from ._transport import Resource
from .fields import Duration, GroupSettings, Name
from .models import Group, GroupTest

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Signing(Resource[Driver]):
    """What a queue and a group have in common."""

    def _compare(self, owner: str, settings: Any) -> Steps[list[str]]:
        reply = yield from self._send("PUT", owner, query={"dry_run": True}, body=settings, repeatable=True)
        return list(reply["changed"])

    def _secrets(self, owner: str) -> Steps[list[str]]:
        return list((yield from self._send("GET", f"{owner}/signing-secrets"))["secrets"])

    def _rotate(self, owner: str, secret: str | None, overlap: Duration | None) -> Steps[list[str]]:
        body = present(secret=secret, overlap=overlap)
        reply = yield from self._send("POST", f"{owner}/signing-secrets/rotate", body=body, repeatable=bool(secret))
        return list(reply["secrets"])


class Groups(Signing[Driver]):
    def _group(self, method: str, group: Name, action: str = "", body: Any = None) -> Steps[Group]:
        return read(Group, (yield from self._send(method, segment(group) + action, body=body, repeatable=True)))

    def list(self) -> Listing[Driver, Group]:
        """Those that have unfinished tasks or settings, in no fixed order. One may come twice."""
        return Listing(self, "", Group, {})

    @operation
    def get(self, group: Name) -> Steps[Group]:
        return self._group("GET", group)

    @operation
    def put(self, group: Name, **settings: Unpack[GroupSettings]) -> Steps[Group]:
        """Replaces its own settings. With a `target`, it is a customer's endpoint."""
        return self._group("PUT", group, body=settings)

    @operation
    def compare(self, group: Name, **settings: Unpack[GroupSettings]) -> Steps[builtins.list[str]]:
        """The paths of the fields that `put` would change, masked ones included."""
        return self._compare(segment(group), settings)

    @operation
    def update(self, group: Name, **settings: Unpack[GroupSettings]) -> Steps[Group]:
        """Changes some of them. None resets one."""
        return self._group("PATCH", group, body=settings)

    @operation
    def reset(self, group: Name) -> Steps[Group]:
        """Takes its own settings and secrets away. Its tasks and its pause stay."""
        return self._group("DELETE", group)

    @operation
    def pause(self, group: Name) -> Steps[Group]:
        return self._group("POST", group, "/pause")

    @operation
    def resume(self, group: Name) -> Steps[Group]:
        return self._group("POST", group, "/resume")

    @operation
    def signing_secrets(self, group: Name) -> Steps[builtins.list[str]]:
        """Newest first. It has some once it has a target."""
        return self._secrets(segment(group))

    @operation
    def rotate_signing_secret(
        self, group: Name, *, secret: str | None = None, overlap: Duration | None = None
    ) -> Steps[builtins.list[str]]:
        return self._rotate(segment(group), secret, overlap)

    @operation
    def test(self, group: Name, *, payload: Any = None) -> Steps[GroupTest]:
        """Sends one signed delivery at once, through any pause or breaker."""
        return read(GroupTest, (yield from self._send("POST", f"{segment(group)}/test", body=present(payload=payload))))
