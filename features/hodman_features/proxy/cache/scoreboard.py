"""Teams, objectives and scores.

Membership must be exact: a client disconnects when a player leaves a team that it thinks they are not in.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from hodman_features.proxy.packets import to_client
from hodman_protocol.transport import Packet
from hodman_protocol.wire.codec import Codec
from hodman_protocol.wire.varint import varint

_CREATE, _REMOVE, _UPDATE, _JOIN, _LEAVE = range(5)


class Scoreboard:
    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        # By name, the bytes that describe each.
        self._teams: dict[str, bytes] = {}
        self._objectives: dict[str, bytes] = {}
        self._team_of: dict[str, str] = {}
        self._scores: dict[str, dict[str, Packet]] = {}
        self._shown: dict[int, tuple[str, Packet]] = {}
        self.handlers = {
            "teams": self._change_team,
            "scoreboard_objective": self._change_objective,
            "scoreboard_score": self._set_score,
            "reset_score": self._reset_score,
            "scoreboard_display_objective": self._show,
        }

    def clear(self) -> None:
        for table in (self._teams, self._objectives, self._team_of, self._scores, self._shown):
            table.clear()

    def replay(self) -> Iterator[Packet]:
        members = defaultdict(list)
        for member, team in self._team_of.items():
            members[team].append(member)
        for name, details in self._teams.items():
            yield to_client("teams", self._creation(name, details) + self._names(members[name]))
        for name, details in self._objectives.items():
            yield to_client("scoreboard_objective", self._creation(name, details))
            yield from self._scores[name].values()
        yield from (packet for name, packet in self._shown.values() if name in self._objectives)

    def _creation(self, name: str, details: bytes) -> bytes:
        return self._codec.write("string", name) + bytes([_CREATE]) + details

    def _names(self, names: list[str]) -> bytes:
        return varint(len(names)) + b"".join(self._codec.write("string", name) for name in names)

    def _split(self, packet: Packet) -> tuple[str, int, bytes]:
        name, at = self._codec.read("string", packet.payload)
        return name, packet.payload[at], packet.payload[at + 1 :]

    def _change_team(self, packet: Packet) -> None:
        name, action, rest = self._split(packet)
        members = self._codec.decode(packet.name, packet.payload)["players"] or []
        if action == _CREATE:
            self._teams[name] = rest[: -len(self._names(members))]
        if name not in self._teams:
            return
        if action == _UPDATE:
            self._teams[name] = rest
        elif action in (_CREATE, _JOIN):
            self._team_of.update(dict.fromkeys(members, name))
        elif action == _LEAVE:
            for member in members:
                self._team_of.pop(member, None)
        elif action == _REMOVE:
            del self._teams[name]
            self._team_of = {member: team for member, team in self._team_of.items() if team != name}

    def _change_objective(self, packet: Packet) -> None:
        name, action, rest = self._split(packet)
        if action == _REMOVE:
            self._objectives.pop(name, None)
            self._scores.pop(name, None)
            self._shown = {place: shown for place, shown in self._shown.items() if shown[0] != name}
        elif action == _CREATE or name in self._objectives:
            self._objectives[name] = rest
            self._scores.setdefault(name, {})

    def _set_score(self, packet: Packet) -> None:
        fields, _ = self._codec.decode_through(packet.name, "scoreName", packet.payload)
        if fields.get("action") == _REMOVE:
            self._forget(fields["itemName"], fields["scoreName"])
        elif fields["scoreName"] in self._scores:
            self._scores[fields["scoreName"]][fields["itemName"]] = packet

    def _reset_score(self, packet: Packet) -> None:
        fields = self._codec.decode(packet.name, packet.payload)
        self._forget(fields["entity_name"], fields["objective_name"])

    def _forget(self, holder: str, objective: str | None) -> None:
        for name, scores in self._scores.items():
            if not objective or name == objective:
                scores.pop(holder, None)

    def _show(self, packet: Packet) -> None:
        fields = self._codec.decode(packet.name, packet.payload)
        self._shown[fields["position"]] = fields["name"], packet
