"""Chat, commands and the command tree."""

from functools import cache
from typing import Any

from hodman_protocol.adapters.base import (
    TO_CLIENT,
    TO_SERVER,
    Context,
    Packets,
    name_at,
    reads,
    same_fields,
    writes,
)
from hodman_protocol.adapters.quirks import V1_20_5
from hodman_protocol.blocks import short_name
from hodman_protocol.errors import ProtocolError
from hodman_protocol.messages import (
    AcknowledgeChat,
    CommandNode,
    CommandTree,
    DisguisedChat,
    LastSeen,
    PlayerChat,
    SendChat,
    SendCommand,
    StartChatSession,
    SystemChat,
)
from hodman_protocol.wire.codec import Codec, Fields

# A chat type that is given in place has no name, but its translation key tells what it is.
_INLINE_KINDS = {
    "chat.type.text": "chat",
    "commands.message.display.incoming": "msg_command_incoming",
    "commands.message.display.outgoing": "msg_command_outgoing",
}
_ROOT, _LITERAL, _ARGUMENT = range(3)
# The plainest options of every parser that has some.
_PARSER_OPTIONS = {
    "flags": {"unused": 0, "max_present": 0, "min_present": 0},
    **dict.fromkeys(("unused", "onlyAllowPlayers", "onlyAllowEntities", "allowMultiple", "min"), 0),
    "registry": "minecraft:block",
}
_QUOTABLE_PHRASE = 1

same_fields(TO_SERVER, "message_acknowledgement", AcknowledgeChat, offset="count")
same_fields(
    TO_SERVER,
    "chat_session_update",
    StartChatSession,
    session_id="sessionUUID",
    expires_ms="expireTime",
    public_key="publicKey",
    key_signature="signature",
)


def _read_kind(context: Context, kind: Any) -> str:
    if isinstance(kind, int):
        return name_at(context.synced.names("chat_type"), kind)
    return _INLINE_KINDS.get(kind["inline"]["chat"]["translationKey"], "custom")


@reads(TO_CLIENT, "player_chat", PlayerChat)
def _read_player_chat(context: Context, fields: Fields) -> PlayerChat:
    return PlayerChat(
        fields["senderUuid"],
        context.read_text(fields["networkName"]),
        fields["plainMessage"],
        _read_kind(context, fields["type"]),
        fields["signature"],
        fields["index"],
        fields["timestamp"],
        fields["salt"],
        context.read_text(fields["networkTargetName"]),
    )


@writes(TO_CLIENT, PlayerChat)
def _write_player_chat(context: Context, chat: PlayerChat) -> Packets:
    fields = {
        "globalIndex": context.chat_count,
        "senderUuid": chat.sender,
        "index": chat.index,
        "signature": chat.signature,
        "plainMessage": chat.text,
        "timestamp": chat.timestamp_ms,
        "salt": chat.salt,
        "previousMessages": [],
        "unsignedChatContent": None,
        "filterType": 0,
        "type": context.synced.id_of("chat_type", chat.kind),
        "networkName": context.write_text(chat.sender_name),
        "networkTargetName": context.write_text(chat.target_name),
    }
    context.chat_count += 1
    yield "player_chat", fields


@reads(TO_CLIENT, "profileless_chat", DisguisedChat)
def _read_disguised(context: Context, fields: Fields) -> DisguisedChat:
    name, content = context.read_text(fields["name"]), context.read_text(fields["message"])
    return DisguisedChat(name, content, _read_kind(context, fields["type"]))


@writes(TO_CLIENT, DisguisedChat)
def _write_disguised(context: Context, chat: DisguisedChat) -> Packets:
    fields = {
        "message": context.write_text(chat.content),
        "type": context.synced.id_of("chat_type", chat.kind),
        "name": context.write_text(chat.sender_name),
        "target": None,
    }
    yield "profileless_chat", fields


@reads(TO_CLIENT, "system_chat", SystemChat)
def _read_system(context: Context, fields: Fields) -> SystemChat:
    return SystemChat(context.read_text(fields["content"]), fields["isActionBar"])


@writes(TO_CLIENT, SystemChat)
def _write_system(context: Context, chat: SystemChat) -> Packets:
    yield "system_chat", {"content": context.write_text(chat.content), "isActionBar": chat.action_bar}


@cache
def _parsers(codec: Codec) -> dict[int, str]:
    argument = codec.field_type("declare_commands", "nodes", "extraNodeData")[1]["fields"][str(_ARGUMENT)]
    mapper = next(field["type"] for field in argument[1] if field["name"] == "parser")
    return {number: short_name(name) for number, name in (codec.schema.mapping(mapper) or {}).items()}


@reads(TO_CLIENT, "declare_commands", CommandTree)
def _read_tree(context: Context, fields: Fields) -> CommandTree:
    parsers = _parsers(context.to_client)
    nodes = []
    links = {fields["rootIndex"]}
    for row in fields["nodes"]:
        details, redirect = row["extraNodeData"] or {}, row["redirectNode"]
        parser = parsers[details["parser"]] if "parser" in details else None
        executable = bool(row["flags"]["has_command"])
        nodes.append(CommandNode(details.get("name"), parser, tuple(row["children"]), redirect, executable))
        links.update(row["children"], () if redirect is None else (redirect,))
    if min(links) < 0 or max(links) >= len(nodes):
        raise ProtocolError("it refers to a node that it does not hold")
    return CommandTree(tuple(nodes), fields["rootIndex"])


@writes(TO_CLIENT, CommandTree)
def _write_tree(context: Context, tree: CommandTree) -> Packets:
    parsers = {name: number for number, name in _parsers(context.to_client).items()}
    rows = [
        {
            "flags": {
                **dict.fromkeys(("unused", "allows_restricted", "has_custom_suggestions"), 0),
                "has_redirect_node": node.redirect is not None,
                "has_command": node.executable,
                "command_node_type": _ARGUMENT if node.parser else _ROOT if node.name is None else _LITERAL,
            },
            "children": node.children,
            "redirectNode": node.redirect,
            "extraNodeData": {
                "name": node.name,
                "parser": node.parser and parsers[node.parser],
                "properties": _QUOTABLE_PHRASE if node.parser == "brigadier:string" else _PARSER_OPTIONS,
            },
        }
        for node in tree.nodes
    ]
    yield "declare_commands", {"nodes": rows, "rootIndex": tree.root}


def _read_last_seen(fields: Fields, offset: int) -> LastSeen:
    return LastSeen(offset, int.from_bytes(fields["acknowledged"], "little"), fields.get("checksum", 0) & 255)


def _write_stamp(message: SendChat | SendCommand) -> Fields:
    seen = message.last_seen or LastSeen()
    return {
        "timestamp": message.timestamp_ms,
        "salt": message.salt,
        **dict.fromkeys(("offset", "messageCount"), seen.offset),
        "acknowledged": seen.acknowledged.to_bytes(3, "little"),
        "checksum": seen.checksum & 255,
    }


@reads(TO_SERVER, "chat_message", SendChat)
def _read_chat(context: Context, fields: Fields) -> SendChat:
    seen = _read_last_seen(fields, fields["offset"])
    return SendChat(fields["message"], fields["timestamp"], fields["salt"], fields["signature"], seen)


@writes(TO_SERVER, SendChat)
def _write_chat(context: Context, chat: SendChat) -> Packets:
    yield "chat_message", {"message": chat.text, "signature": chat.signature, **_write_stamp(chat)}


@reads(TO_SERVER, "chat_command", SendCommand)
@reads(TO_SERVER, "chat_command_signed", SendCommand)
def _read_command(context: Context, fields: Fields) -> SendCommand:
    if "timestamp" not in fields:
        return SendCommand(fields["command"])
    signatures = tuple((row["argumentName"], row["signature"]) for row in fields["argumentSignatures"])
    seen = _read_last_seen(fields, fields["messageCount"])
    return SendCommand(fields["command"], fields["timestamp"], fields["salt"], signatures, seen)


@writes(TO_SERVER, SendCommand)
def _write_command(context: Context, command: SendCommand) -> Packets:
    signatures = [{"argumentName": name, "signature": signature} for name, signature in command.signatures]
    fields = {"command": command.command, "argumentSignatures": signatures, **_write_stamp(command)}
    is_signed = context.protocol >= V1_20_5 and (command.last_seen is not None or bool(signatures))
    yield "chat_command_signed" if is_signed else "chat_command", fields
