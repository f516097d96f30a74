"""Delivers chat, as vanilla sends it or as a plugin would."""

from hodman_features.practice.state.game import Heard, PlayerState
from hodman_protocol.messages import Component, PlayerChat, SystemChat
from hodman_protocol.text import plain_text

_KEYS = {
    "chat": "chat.type.text",
    "msg_command_incoming": "commands.message.display.incoming",
    "msg_command_outgoing": "commands.message.display.outgoing",
}


def translated(key: str, *values: object) -> Component:
    return {"translate": key, "with": [str(value) for value in values]} if values else {"translate": key}


def tell(player: PlayerState, content: Component) -> None:
    player.heard.append(Heard("system", None, plain_text(content)))
    player.send(SystemChat(content))


def say(speaker: PlayerState, text: str, signature: bytes | None = None) -> None:
    speaker.note("chat", reason=text)
    # A listener may be kicked meanwhile.
    for listener in tuple(speaker.game.online):
        listener.heard.append(Heard("chat", speaker.name, text))
        _deliver(listener, "chat", speaker, speaker, text, signature)


def whisper(speaker: PlayerState, listener: PlayerState, text: str, signature: bytes | None = None) -> None:
    speaker.note("whisper", reason=text)
    listener.heard.append(Heard("whisper", speaker.name, text))
    _deliver(speaker, "msg_command_outgoing", speaker, listener, text, signature)
    _deliver(listener, "msg_command_incoming", speaker, speaker, text, signature)


def _deliver(
    receiver: PlayerState,
    kind: str,
    speaker: PlayerState,
    named: PlayerState,
    text: str,
    signature: bytes | None,
) -> None:
    style = receiver.game.rules.chat_style
    if style is None:
        target = named.name if kind == "msg_command_outgoing" else None
        receiver.send(PlayerChat(speaker.uuid, speaker.name, text, kind, signature, target_name=target))
        if signature is not None and receiver.session is not None:
            receiver.session.track_signature(signature)
    elif style.translated:
        receiver.send(SystemChat(translated(_KEYS[kind], named.rank + named.name, text)))
    else:
        template = dict(zip(_KEYS, (style.public, style.incoming, style.outgoing), strict=True))[kind]
        receiver.send(SystemChat({"text": template.format(rank=named.rank, name=named.name, text=text)}))
